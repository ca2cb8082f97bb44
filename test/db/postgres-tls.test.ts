import { execFileSync } from "node:child_process";
import { chownSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serverUser } from "../../scripts/postgres-server.mjs";
import { openForeign } from "../../src/db/foreign.ts";
import { openPgBoss } from "../../src/jobs/pg-boss.ts";
import { connect } from "../support/connect.ts";
import { actAs } from "../support/owner.ts";
import { privatePostgres, runSql, skipUnless } from "../support/postgres.ts";
import { cairn } from "../support/process.ts";

const opens = async (db: string) => (await actAs("agent", db)).close();
const failureOf = (db: string) =>
  opens(db).then(
    () => Promise.reject(new Error(`${db} connected`)),
    (error) => error,
  );
const suggestion = ({ fix }) => /postgres:\S+/.exec(fix)[0];

/** Restarts a server with a self-signed certificate for `localhost`, and gives that certificate's path. */
async function withTls(server, rule: string) {
  const [certificate, key] = ["server.crt", "server.key"].map((name) => join(server.data, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 2".split(" ");
  try {
    execFileSync("openssl", [...request, "-out", certificate, "-keyout", key], { stdio: "ignore" });
  } catch {
    skipUnless(false, "needs openssl");
  }
  if (serverUser.uid) chownSync(key, serverUser.uid, serverUser.gid);
  await runSql(server.url, "alter system set ssl = on");
  writeFileSync(join(server.data, "pg_hba.conf"), `${rule} all all 127.0.0.1/32 trust\n`);
  await server.restart();
  return certificate;
}

test("a server that demands TLS takes psql's URLs, and a failed check names a URL that connects", async () => {
  const server = await privatePostgres();
  const certificate = await withTls(server, "hostssl");
  const { url } = server;
  const named = url.replace("127.0.0.1", "localhost");

  for (const options of ["", "?sslmode=prefer", "?sslmode=allow", `?sslmode=verify-ca&sslrootcert=${certificate}`])
    await opens(url + options);
  await opens(`${named}?sslmode=verify-full&sslrootcert=${certificate}`);
  const old = await openForeign(url);
  expect(await old.all("select ssl from pg_stat_ssl where pid = pg_backend_pid()")).toEqual([{ ssl: true }]);
  await old.close();
  await (await openPgBoss(url)).close();

  const causes = {
    "sslmode=require": "cannot verify",
    "sslrootcert=system": "cannot verify",
    "ssl=true": "cannot verify",
    [`sslmode=require&sslrootcert=${certificate}`]: "for another name",
    "sslmode=disable": "without TLS",
  };
  for (const [options, cause] of Object.entries(causes)) {
    const error = await failureOf(`${url.replace("@", ":hunter2@")}?schema=team&${options}`);
    expect(error).toMatchObject({ code: "database_tls", message: expect.stringContaining(cause) });
    expect(error.message + error.fix).not.toContain("hunter2");
    expect(suggestion(error)).toContain("schema=team");
    await opens(suggestion(error));
  }
  await expect(openForeign(`${url}?sslmode=require`)).rejects.toMatchObject({ code: "database_tls" });
  expect((await failureOf(`${url}?sslrootcert=/nowhere.pem`)).message).toContain("sslrootcert cannot be read");
  expect((await failureOf(`${url}?sslmode=requier`)).code).toBe("bad_setting");

  const trusted = await cairn(["status"], { db: `${named}?sslrootcert=system`, env: { SSL_CERT_FILE: certificate } });
  expect(trusted).toMatchObject({ code: 0, stderr: "" });
  expect((await cairn(["status"], { db: url, env: { PGSSLMODE: "require" } })).stderr).toContain("cannot verify");
});

test("without sslmode, a server that lacks or refuses TLS is reached without it", async () => {
  const server = await privatePostgres();
  await opens(server.url);
  const error = await failureOf(`${server.url}?sslmode=require`);
  expect(error.message).toContain("offers no TLS");
  await opens(suggestion(error));
  await withTls(server, "hostnossl");
  await opens(server.url);
});

test("a stdio server whose database is down at its start says why, and serves once it is up", async () => {
  const server = await privatePostgres();
  await server.stop();
  const [native, profile] = [await connect({ db: server.url }), await connect({ db: server.url, profile: "memory" })];
  const facts = [{ about: "Mira", text: "Prefers tea" }];
  expect(await native.refusal("remember", { facts })).toMatch(/is unavailable \(.*ECONNREFUSED/);
  expect(await profile.refusal("read_graph")).toContain("is unavailable");
  await server.start();
  await native.call("remember", { facts });
  expect((await profile.call("read_graph")).entities).toMatchObject([{ name: "Mira" }]);
});
