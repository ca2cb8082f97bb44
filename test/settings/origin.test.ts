import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { originUrl } from "../../src/settings/git-config.ts";
import { networkOrigin } from "../../src/settings/origin.ts";
import { repositoryAround } from "../../src/settings/repository.ts";
import { scratchFolder } from "../support/scratch.ts";

let home = "";
beforeEach(() => {
  home = scratchFolder();
  for (const name of ["HOME", "USERPROFILE", "XDG_CONFIG_HOME"]) vi.stubEnv(name, home);
  return () => void vi.unstubAllEnvs();
});

const git = (cwd: string, ...args: string[]) =>
  execFileSync(
    "git",
    ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "protocol.file.allow=always", ...args],
    {
      cwd,
      encoding: "utf8",
      stdio: "pipe",
    },
  ).trim();

test.each(
  Object.entries({
    "github.com/acme/api": [
      "https://github.com/acme/api",
      "HTTPS://www.GitHub.com:443/Acme/API.git/",
      "https://mira:p@ss/w#rd@github.com/acme/api.git",
      "https://mira@example.com:hunter2@github.com/acme/api",
      "https://hunter2@github.com/acme/api?token=hunter2#main",
      "git@github.com:acme/api.git",
      "github.com:/acme//api/",
      "ssh://git@ssh.github.com:443/acme/api.git",
      "git+ssh://git@github.com/acme/api",
      "git://github.com/acme/api.git",
      "git@github-work:acme/api",
    ],
    "dev.azure.com/acme/big shop/api": [
      "https://acme@dev.azure.com/acme/Big%20Shop/_git/api",
      "git@ssh.dev.azure.com:v3/acme/Big%20Shop/api",
      "https://acme.visualstudio.com/DefaultCollection/Big%20Shop/_git/api",
      "acme@vs-ssh.visualstudio.com:v3/acme/Big%20Shop/api",
    ],
    "dev.azure.com/acme/api/api": ["https://dev.azure.com/acme/_git/api", "git@ssh.dev.azure.com:v3/acme/api/api"],
    "git.example.com/shop/api": [
      "https://git.example.com/scm/shop/api.git",
      "ssh://git@git.example.com:7999/shop/api.git",
    ],
    "[::1]/api": ["ssh://git@[::1]:2222/api.git", "git@[::1]:api"],
  }),
)("every form of %s is one origin", (origin, urls) => {
  mkdirSync(join(home, ".ssh"));
  const hosts =
    "Host other\n HostName example.org\nHost github-work\n  HostName github.com\nHost git.example.com\n HostName 10.0.0.4";
  writeFileSync(join(home, ".ssh", "config"), hosts);
  expect(urls.map(networkOrigin)).toEqual(urls.map(() => origin));
});

test.each([
  '\uFEFF[Remote "origin"]\r\n\tURL = "https://example.com/a b" ; was old\r\n',
  '# [remote "origin"]\n[remote "upstream"]\nurl=x:y\n[remote.origin] url=x:first#c\nurl = x:second\n',
  '[alias]\nl = "log \\\n[remote \\"origin\\"]"\n[remote "origin"]\nprune\npushurl = x:push\nurl = x:a/\\\nb\n',
  '[remote "origin"]\nurl = gh:acme/api\n[url "wrong:"]\ninsteadOf = g\n',
  "[include]\npath = ~/more\n",
  '[remote "origin"]\nurl = work:api\n',
])("a config is read as git reads it: %j", (config) => {
  git(home, "init", "api");
  const shortcuts = '[url "git@github.com:"]\ninsteadOf = gh:\n[includeIf "gitdir:~/api/"]\npath = work\n';
  writeFileSync(join(home, ".gitconfig"), shortcuts);
  writeFileSync(join(home, "work"), '[url "https://example.com/work/"]\ninsteadOf = work:\n');
  writeFileSync(join(home, "more"), '[remote "origin"]\nurl = x:included\n');
  writeFileSync(join(home, "api/.git/config"), config);
  expect(originUrl(join(home, "api/.git"))).toBe(git(join(home, "api"), "ls-remote", "--get-url", "origin"));
});

test("worktrees, submodules and local clones have their repository's origin", () => {
  const api = join(home, "api");
  for (const name of ["api", "lib"]) {
    git(home, "init", name);
    git(join(home, name), "commit", "--allow-empty", "-m", "first");
  }
  git(api, "submodule", "add", join(home, "lib"));
  git(api, "remote", "add", "origin", "git@github.com:acme/api.git");
  git(api, "worktree", "add", "../branch");
  git(home, "clone", "api", "copy");
  git(home, "clone", "--separate-git-dir", "apart.git", `file://${api}`, "apart");
  const originIn = (folder: string) => repositoryAround(join(home, folder))?.origin;
  expect(new Set(["api", "api/lib", "branch", "copy", "apart"].map(originIn))).toEqual(
    new Set(["github.com/acme/api"]),
  );

  git(home, "init", "--bare", "hub.git");
  git(home, "clone", "hub.git", "one");
  git(join(home, "lib"), "remote", "add", "origin", "../hub");
  expect(["one", "lib"].map(originIn)).toEqual(["~/hub", "~/hub"]);
});
