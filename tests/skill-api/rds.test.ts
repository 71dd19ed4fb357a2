import { X509Certificate } from 'node:crypto';
import pg from 'pg';
import { expect, test } from 'vitest';
import { trustRds } from '../../bot/skill-api/sql/connection.ts';

/** The roots that the driver would hand to TLS. Nothing connects. */
function rootsFor(url: string): string[] {
  const client = new pg.Client(url);
  trustRds(client);
  return (client.connection.ssl.ca ?? []).map((pem: string) => new X509Certificate(pem).subject);
}

test("RDS's own roots are trusted for its hosts, and for no other", () => {
  const roots = rootsFor('postgres://u@shop.abc.eu-west-1.rds.amazonaws.com/db?sslmode=verify-full');
  expect(roots).toContainEqual(expect.stringContaining('Amazon RDS eu-west-1 Root CA RSA2048 G1'));
  expect(rootsFor('postgres://u@db.example.com/db?sslmode=verify-full')).toEqual([]);
});
