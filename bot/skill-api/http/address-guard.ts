import { BlockList, isIP } from 'node:net';
import { SkillError } from '../define-skill.ts';

/** The setting in which the operator lists private hosts that skills may reach. */
export const ALLOWED_PRIVATE_HOSTS = 'ALLOWED_PRIVATE_HOSTS';

/** IANA's special-purpose ranges, multicast, and the address at which Azure serves its own virtual machines. */
const SPECIAL_IPV4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '168.63.129.16/32',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
];

/** Within global unicast: Teredo and 6to4, which can wrap a private IPv4 address, and the documentation ranges. */
const SPECIAL_IPV6 = ['2001::/23', '2001:db8::/32', '2002::/16', '3fff::/20'];

const special = blockListOf([...SPECIAL_IPV4, ...SPECIAL_IPV6]);
const globalUnicast = blockListOf(['2000::/3']);

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 0 || contains(special, address)) return false;
  return isIP(address) === 4 || contains(globalUnicast, address);
}

export function hostAndPort(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
}

/**
 * Refuses unless every address of the URL's host is public or allowed. An entry of `allowed` is a host name, a
 * `host:port`, an address or a CIDR range.
 */
export function checkAddresses(url: URL, addresses: string[], allowed: string[]): void {
  const names = allowed.map((entry) => entry.toLowerCase());
  if (names.includes(url.hostname) || names.includes(hostAndPort(url))) return;

  const ranges = blockListOf(allowed.filter((entry) => entry.includes('/') || isIP(entry) !== 0));
  if (addresses.every((address) => isPublicAddress(address) || contains(ranges, address))) return;
  throw new SkillError(
    403,
    `${url.host} is on a private or local network, so it was not contacted. ` +
      `The operator can allow it in ${ALLOWED_PRIVATE_HOSTS}.`,
  );
}

function blockListOf(ranges: string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
    const bits = isIP(address) === 6 ? 128 : 32;
    if (isIP(address) === 0 || Number(prefix ?? bits) > bits) {
      throw new SkillError(412, `${ALLOWED_PRIVATE_HOSTS} has an entry that is not a range such as 10.1.0.0/16.`);
    }
    list.addSubnet(address, Number(prefix ?? bits), familyOf(address));
  }
  return list;
}

function contains(list: BlockList, address: string): boolean {
  return list.check(address, familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
