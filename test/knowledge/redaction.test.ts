import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redactSecrets } from "../../src/base/secrets.ts";
import { scratchFolder } from "../support/scratch.ts";

// Tokens are put together at run time, so that secret scanners find nothing in this file.
const fill = (length, alphabet = "aB3dE5gH7jK") => alphabet.repeat(length).slice(0, length);
const hex = (length) => fill(length, "0a1b2c3d");
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const armour = (edge, kind) => `-----${edge} ${kind}-----`;
const privateKey = (kind, lineBreak = "\n") =>
  [armour("BEGIN", kind), fill(64), fill(64), "aB3d==", armour("END", kind)].join(lineBreak);

const tokens = {
  AWS: `AKIA${fill(16, "Q2W3E4")}`,
  GitHub: `ghp_${fill(36)}`,
  "GitHub, fine-grained": `github_pat_${fill(22)}_${fill(59)}`,
  GitLab: `glpat-${fill(20)}`,
  "GitLab, routable": `glpat-${fill(30)}.${hex(9)}`,
  Anthropic: `sk-ant-api03-${fill(93)}AA`,
  OpenAI: `sk-proj-${fill(70)}_${fill(80)}`,
  "OpenAI, legacy": `sk-${fill(48)}`,
  "Hugging Face": `hf_${fill(34)}`,
  Google: `AIza${fill(35)}`,
  Slack: `xoxb-${fill(12, "12")}-${fill(12, "34")}-${fill(24)}`,
  Stripe: `sk_live_${fill(24)}`,
  npm: `npm_${fill(36)}`,
  PyPI: `pypi-AgE${fill(90)}`,
  SendGrid: `SG.${fill(22)}.${fill(43)}`,
  Shopify: `shpat_${hex(32)}`,
  Telegram: `${fill(10, "12")}:AA${fill(33)}`,
  JWT: [encode({ alg: "HS256" }), encode({ sub: "mira" }), fill(43)].join("."),
};

// Each secret is marked «so».
const secrets = [
  "password: «tulip-Harbor-91»",
  "password: «tulip-harbor-91»",
  "pwd: «tulip-harbor-91»",
  "The token is «tulip-Harbor-91»",
  "API key: «k3j9-x8w2-q7p4»",
  "token: «123e4567-e89b-12d3-a456-426614174000»",
  "client_secret: «tulip-harbor-91»",
  "thanks! I'm vegetarian. DB_PASSWORD=«plum-7731-x»",
  "export PGPASSWORD=«swordfish» && psql",
  "ADMIN_PASSWORD=«Xk9(pL2»",
  "SMTP_PASS='«two words»'",
  "JWT_SECRET=«changeme»\nPORT=3000",
  `AWS_SECRET_ACCESS_KEY=«${fill(20)}/${fill(19)}»`,
  `MAPS_KEY=«${fill(24)}»`,
  "db:\n  user: mira\n  password: «swordfish»\n  port: 5432",
  "  client_secret: «plum-7731-x» # rotate in May",
  '{"user": "mira", "password": "«a \\"b\\" c»", "port": 1}',
  '"{\\"apiKey\\":\\"«plum-7731-x»\\"}"',
  'const dbPassword = "«correct horse»";',
  "config['password'] = '«hunter2»'",
  'password="«never-closed-1»',
  "**Password:** «hunter2»",
  "Server=db;User Id=sa;Pwd=«plum!7731»;Encrypt=true",
  "https://example.org/cb?access_token=«plum-7731-x»&state=1",
  "<password>«swordfish»</password>",
  "mysql --password=«swordfish» shop",
  "deploy --api-key «plum-7731-x» --db-password «hunter2» --force",
  "curl -s -u mira:«swordfish» https://example.org",
  "CREATE ROLE mira WITH PASSWORD '«swordfish»';",
  "postgres://mira:«p@ss:w0rd»@db.example.org:5432/shop",
  "redis://:«swordfish»@cache",
  `https://hooks.slack.com/services/«T${fill(8)}/B${fill(8)}/${fill(24)}»`,
  `curl -H "Authorization: Bearer «${fill(20)}»" https://example.org`,
  `{"Authorization": "Basic «${btoa("mira:tea")}»"}`,
  `Proxy-Authorization: «${hex(32)}»`,
  `X-Api-Key: «${hex(32)}»`,
  "my password is «hunter2!»",
  "mysql -u root -p«swordfish» shop",
  "Back up with mysqldump --single-transaction -h db \\\n  -p'«a b c»' shop",
  "sshpass -p «swordfish» ssh mira@host",
  "docker login -u mira -p «swordfish» registry",
  "redis-cli -a «hunter22» ping",
  "sqlcmd -S db -U sa -P '«Tr0ub4dor»'",
  "sqlplus scott/«tiger»@orcl",
  "smbclient //nas/share -U mira%«swordfish»",
  "openssl rsa -in a.pem -passin pass:«swordfish»",
  "Passwort: «schwertfisch»",
  "Das Passwort für die Datenbank lautet «Sommer2024!».",
  "Le mot de passe du serveur est «Soleil#77»",
  "mot de passe : «Soleil77»",
  "La contraseña es «gato1234» y la clave: «9911xy»",
  "Пароль от сервера: «qwerty123»",
  "数据库密码是«hunter22»，请保密",
  "パスワードは«hunter22»です",
  "비밀번호: «hunter22»",
  "The password for the staging box is «Tr0ub4dor&3». Keep it safe.",
  "I changed my password to «hunter3», by the way",
  "the wifi password is “«correct horse battery»”",
  "My PIN is «4821».",
  `our API key is «${hex(32)}»`,
  `GITHUB_TOKEN=«${tokens.GitHub}»`,
  `password: "«before ${tokens.GitHub} after»"`,
  `first line\\n«${tokens.GitHub}»`,
  `Here:\n«${privateKey("RSA PRIVATE KEY")}»\nThanks`,
  `«${privateKey("OPENSSH PRIVATE KEY", "\r\n")}» and «${privateKey("PGP PRIVATE KEY BLOCK")}»`,
  `{"pem": "«${privateKey("PRIVATE KEY", "\\n")}»\\n"}`,
  `«${armour("BEGIN", "EC PRIVATE KEY")}\n${fill(64)}\n${fill(40)}»\nthe rest was cut off`,
];

const harmless = [
  "The token is base64-encoded",
  "The token is RS256-signed",
  "The token is Ed25519-signed",
  "The API key is 32-characters long",
  "Passwort: erforderlich",
  "Contraseña: obligatoria",
  "Senha: obrigatória",
  "Mot de passe: obligatoire",
  "Wachtwoord: verplicht",
  "Password: encrypted",
  "Password: 12-characters minimum",
  "Design token: color-primary-500",
  "The k8s secret: postgres-creds-v2",
  "The secret is prod/db-creds-v2 in AWS",
  "pwd: src/app2",
  "Password reset token: expires-in-15min",
  "the secret is patience",
  "The secret: practise every day.",
  "My password is wrong! The password is case-sensitive, and the password is 12 characters long.",
  "the password is SHA-256 hashed",
  "I forgot my password: can you help?",
  "The token is valid for 3600 seconds, and the pin is on the map.",
  "He was the bearer of bad news. Authorization: pending",
  "Use the --password flag, or --password-file secrets.txt",
  "max_tokens: 500",
  "Moved the password to 1Password. Password: unknown",
  "Run mysql -u root -p and type it, as `mysql -p` prompts; mkdir -pv a",
  "docker run --name mysql -p3306:3306 and docker run --name mongo -p 27017:27017",
  "Uses mysql for data and the -project flag. Forgot the password to Office365",
  "sshpass -p exposes it to other users",
  "Das Passwort ist abgelaufen. Das Passwort ist 12-stellig, und das Passwort ist 2024 geändert worden.",
  "La clave es la paciencia. Resenha: excelente",
  "密码是至少8位，密码：8位以上",
  "Mot de passe oublié : cliquez ici",
  "MAX_TOKEN=500",
  "PRIMARY_KEY=user_id",
  "PWD=/home/mira/src",
  "token = getToken()",
  "token = tokens[i + 1]",
  "const token = await fetchToken2(user);",
  "const apiKey = process.env.OPENAI_API_KEY;",
  "password = hashedValue",
  "connect(user=user, password=password)",
  "if (password === other1) return;",
  'console.log("password: " + typed + "!");',
  "interface Login {\n  password: string\n  token: Uint8Array<ArrayBuffer>;\n}",
  '{"password": "Enter your password", "token": "identifier", "secret": true}',
  `DB_PASSWORD=\${DB_PASSWORD} API_KEY=$KEY TOKEN=<your-token> SECRET=your-secret-here PASSWORD=****`,
  "DB_PASSWORD=\nDB_USER=mira",
  "Authorization: Bearer $TOKEN",
  "https://example.org:8080/a@b and ssh://git@example.org:22 and http://example.org:80?to=a@b.org",
  "pip install sk-learn-extensions-for-time-series-forecasting",
  `commit ${hex(40)}, id 123e4567-e89b-12d3-a456-426614174000`,
  privateKey("PUBLIC KEY"),
  `It starts with ${armour("BEGIN", "PRIVATE KEY")} and ends with ${armour("END", "PRIVATE KEY")}.`,
];

const unmarked = (marked) => marked.replace(/[«»]/g, "");

describe("redaction", () => {
  test.each(Object.keys(tokens))("removes a token of a known format: %s", (vendor) => {
    expect(redactSecrets(`Try (${tokens[vendor]}). Or ${tokens[vendor]}.`)).toEqual({
      text: "Try ([redacted]). Or [redacted].",
      found: 2,
    });
  });

  test.each(secrets)("removes the value and keeps the rest: %j", (marked) => {
    expect(redactSecrets(unmarked(marked))).toEqual({
      text: marked.replace(/«[^»]*»/g, "[redacted]"),
      found: marked.split("«").length - 1,
    });
  });

  test.each(harmless)("leaves alone: %j", (text) => {
    expect(redactSecrets(text)).toEqual({ text, found: 0 });
  });

  test("changes nothing the second time, and never loses the text around a secret", () => {
    const pieces = [...secrets.flatMap((marked) => marked.split(/[«»]/)), ...Object.values(tokens), ...harmless];
    const piece = fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(..." \n\"'\\=:@.[]", "[redacted]"));
    const property = fc.property(fc.array(piece, { maxLength: 12 }), (parts) => {
      const { text } = redactSecrets(`Note: ${parts.join("")}`);
      expect(text).toMatch(/^Note: /);
      expect(redactSecrets(text)).toEqual({ text, found: 0 });
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  // Quadratic work on these would take hours, so the limit can be generous.
  describe("on hostile text", { timeout: 60_000 }, () => {
    const leads = ["password=", 'password="', "ghp_", "eyJ", "x://u:", armour("BEGIN", "PRIVATE KEY")];

    test.each(leads)("reads 30 MB in one run after %j", (lead) => {
      expect(redactSecrets(lead + "a1".repeat(15_000_000)).found).toBeLessThan(2);
    });

    test("reads long runs when V8 has stopped optimising patterns", () => {
      const outfile = join(scratchFolder(), "redact.cjs");
      buildSync({ entryPoints: ["src/base/secrets.ts"], bundle: true, platform: "node", outfile });
      const script = `for (const lead of ["x://u:", "curl -u a:", "<secret>", "eyJaaaaaaaa.a."])
        process.stdout.write(String(require(process.argv[1]).redactSecrets(lead + "a1".repeat(6e6)).found));`;
      const found = execFileSync(process.execPath, ["--no-regexp-optimization", "-e", script, outfile]);
      expect(String(found)).toBe("0101");
    });

    const units = [...leads, "token=a(", "password is “", 'token=\\"', "eyJaaaaaaaa-", "curl ", "--a-", "\\", " "];

    test.each(units)("reads 2 MB of %j", (unit) => {
      const { text } = redactSecrets(unit.repeat(2_000_000 / unit.length));
      expect(redactSecrets(text).found).toBe(0);
    });
  });
});
