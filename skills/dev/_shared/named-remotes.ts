import { ALLOWED_PRIVATE_HOSTS, hostAndPort } from 'skillhand/http';
import { type Call, listIn, SkillError } from 'skillhand/skill';
import type { Remote } from './git-remote.ts';

/** Looks in a setting of the form `name=URL,name=URL`, whose first entry is the default and whose hosts are trusted. */
export function namedRemote(setting: string, wanted: string | undefined, call: Call): Remote {
  const remotes = listIn(call.setting(setting)).map((entry) => parseEntry(entry, setting));
  const found = remotes.find(({ name }) => !wanted || name.toLowerCase() === wanted.toLowerCase());
  if (found)
    return { url: found.url, allowed: [hostAndPort(found.url), ...listIn(call.setting(ALLOWED_PRIVATE_HOSTS))] };

  if (remotes.length === 0)
    throw new SkillError(400, 'Give the https address of a repository, or attach a git bundle.');
  const names = remotes.map(({ name }) => name).join(', ');
  throw new SkillError(404, `No repository is configured as ${wanted}. The choices are: ${names}.`);
}

function parseEntry(entry: string, setting: string): { name: string; url: URL } {
  const [, name, address = ''] = /^([^=\s]+)\s*=\s*(https?:\/\/.+)$/.exec(entry) ?? [];
  const url = URL.parse(address);
  if (name && url && !url.username && !url.password) return { name, url };
  throw new SkillError(412, `Each entry of ${setting} must look like app=https://host/app.git, with no password.`);
}
