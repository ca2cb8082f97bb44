import { homedir } from "node:os";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { matchesGlob, textOf } from "./git-config.ts";

/** The hosts on which services take ssh, where that is not their own. */
const SAME_HOST: Record<string, string> = {
  "ssh.github.com": "github.com",
  "altssh.gitlab.com": "gitlab.com",
  "altssh.bitbucket.org": "bitbucket.org",
  "ssh.dev.azure.com": "dev.azure.com",
  "vs-ssh.visualstudio.com": "dev.azure.com",
};

/** People with two accounts on one service give it a second name in `~/.ssh/config`, such as `github-work`. */
function behindAlias(host: string): string {
  let applies = false;
  const lines = textOf(join(homedir(), ".ssh", "config")).toLowerCase();
  for (const [, key, value = ""] of lines.matchAll(/^\s*(host|match|hostname)[ \t=]+([^#\n]*)/gm)) {
    const words = value.replaceAll('"', "").trim().split(/\s+/);
    const hits = words.filter((word) => matchesGlob(word.replace(/^!/, ""), host));
    if (key !== "hostname") applies = key === "host" && hits.length > 0 && !hits.some((word) => word.startsWith("!"));
    // An address is only this machine's way to a host that has a name.
    else if (applies)
      return /^[\d.]+$|:/.test(value.trim()) && host.includes(".") ? host : words.join("").replace("%h", host);
  }
  return host;
}

/** Azure DevOps has `org/project/_git/repo` over https, with or without a project of the same name, and `v3/org/project/repo` over ssh. */
function atAzure(parts: string[]): string[] {
  const named = parts.filter((part, index) => part !== "_git" && !(index === 0 && part === "v3"));
  const [organisation = "", ...rest] = named.filter((part, index) => index !== 1 || part !== "defaultcollection");
  return [organisation, ...(rest.length === 1 ? rest : []), ...rest];
}

/** One spelling, `host/path`, for all the URLs of a repository on a network. Undefined for a path. */
export function networkOrigin(url: string): string | undefined {
  const address = url.toLowerCase().replace(/^[a-z][\w+.-]*::(?=.*:)/, "");
  const [, scheme, afterScheme] = /^([a-z][\w+.-]*):\/\/(.*)/s.exec(address) ?? [];
  if (scheme === "file" || (!scheme && !/^(?![a-z]:[\\/])[^/\\]+:/.test(address))) return undefined;
  // People paste passwords unescaped, so one may hold any character.
  const bare = (afterScheme ?? address).replace(scheme ? /^(?:[^/?]*:(?:(?!\?\w+=).)*@)?(?:[^/?]*@)?/ : /^[^/]*@/, "");
  const shape = scheme ? /^(\[[^\]]*\]|[^:/?#]*)(?::\d*)?:?([^?#]*)/ : /^(\[[^\]]*\]|[^:]*):?([^?#]*)/;
  const [, given = "", path = ""] = shape.exec(bare) ?? [];
  const named = (!scheme || scheme.includes("ssh") ? behindAlias(given) : given).replace(/^www\.|\.$/g, "");
  let host = SAME_HOST[named] ?? named;
  let parts = percentDecoded(path)
    .toLowerCase()
    .normalize()
    .replace(/\p{Cc}|\/?\.git\/*$/gu, "")
    .split("/")
    .filter((part) => !["", ".", "~"].includes(part));
  const [, organisation] = /^(.+)\.visualstudio\.com$/.exec(host) ?? [];
  if (organisation) [host, parts] = ["dev.azure.com", [organisation, ...parts]];
  if (host === "dev.azure.com") parts = atAzure(parts);
  // Bitbucket's own servers add this over https alone.
  else if (scheme?.startsWith("http") && parts.length === 3 && parts[0] === "scm") parts.shift();
  return [host, ...parts].join("/");
}
