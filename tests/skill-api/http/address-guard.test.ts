import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkAddresses, isPublicAddress } from '../../../bot/skill-api/http/address-guard.ts';

// Pure functions only: nothing in this file opens a connection.

const SPECIAL = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.255.254 169.254.1.1 172.16.0.0 172.31.255.255 192.168.1.1
  198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 ff02::1 64:ff9b::a00:1 2002:7f00:1::
  2001::1 ::ffff:7f00:1 ::127.0.0.1 nonsense`.split(/\s+/);
const PUBLIC = '9.255.255.255 11.0.0.0 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.1 2600::1 2a00::1'.split(' ');

test('only public addresses count as public', () => {
  expect([...SPECIAL, ...PUBLIC].filter(isPublicAddress)).toEqual(PUBLIC);
});

test('no IPv4 address passes by being written as IPv6', () => {
  const prefix = fc.constantFrom('::ffff:', '::', '64:ff9b::');
  fc.assert(
    fc.property(prefix, fc.ipV4(), (start, address) => !isPublicAddress(start + address)),
    { seed: 1 },
  );
});

const url = new URL('https://Wiki.corp.test/page');

test('a host is refused when any one of its addresses is private, and the address is not revealed', () => {
  expect(() => checkAddresses(url, ['11.0.0.1'], [])).not.toThrow();
  expect(() => checkAddresses(url, ['11.0.0.1', '10.0.0.7'], [])).toThrow(/^wiki.corp.test is on a private\D+$/);
});

test.each(['WIKI.corp.test', 'wiki.corp.test:443', '10.0.0.7', '10.0.0.0/24'])('%s allows the host', (entry) => {
  expect(() => checkAddresses(url, ['10.0.0.7'], [entry])).not.toThrow();
});

test.each(['corp.test', 'wiki.corp.test:80', '10.0.0.8', '10.0.1.0/24', 'fd00::/8'])('%s does not', (entry) => {
  expect(() => checkAddresses(url, ['10.0.0.7'], [entry])).toThrow(/private/);
});

test.each(['10.0.0.0/', '10.0.0.0/33', 'http://wiki/'])('the malformed range %s allows nothing', (entry) => {
  expect(() => checkAddresses(url, ['10.0.0.7'], [entry])).toThrow(/not a range/);
});
