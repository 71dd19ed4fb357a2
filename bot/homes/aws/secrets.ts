import {
  GetSecretValueCommand,
  ResourceNotFoundException,
  type SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { LRUCache } from 'lru-cache';
import { UsageError } from '../../errors.ts';
import { secretName } from './names.ts';

/** A rotated secret takes hold within this time. */
const FRESH_MS = 300_000;
const MIN_SIGNING_LENGTH = 16;
export const PLACEHOLDER = /placeholder|change.?me|replace.?me|your.*secret|secret.*here|^<.*>$|^(.)\1*$/i;

/** One stage's secrets, by their short names. */
export class Secrets {
  readonly #stage: string;
  readonly #cache: LRUCache<string, string>;

  constructor(client: SecretsManagerClient, stage: string) {
    this.#stage = stage;
    this.#cache = new LRUCache({ max: 1_000, ttl: FRESH_MS, fetchMethod: (id) => fetchSecret(client, id) });
  }

  /** Undefined for a secret that is not filled in, which is asked for afresh each time. */
  find(name: string): Promise<string | undefined> {
    return this.#cache.fetch(secretName(this.#stage, name));
  }

  async require(name: string): Promise<string> {
    const value = await this.find(name);
    if (!value) throw this.unfilled(name);
    return value;
  }

  /** For a secret that signs requests: with one that can be guessed, anyone could speak as anyone. */
  async requireSigning(name: string): Promise<string> {
    const value = await this.require(name);
    if (value.length >= MIN_SIGNING_LENGTH && !PLACEHOLDER.test(value)) return value;
    this.#cache.delete(secretName(this.#stage, name));
    const fault = `is a placeholder, or has fewer than ${MIN_SIGNING_LENGTH} characters`;
    throw new UsageError(`The secret ${name} ${fault}. ${this.howToFill(name)}`);
  }

  unfilled(name: string): UsageError {
    return new UsageError(`The secret ${name} has no value yet. ${this.howToFill(name)}`);
  }

  howToFill(name: string): string {
    const id = secretName(this.#stage, name);
    return `Store it with: aws secretsmanager put-secret-value --secret-id ${id} --secret-string file://FILE`;
  }
}

async function fetchSecret(client: SecretsManagerClient, id: string): Promise<string | undefined> {
  try {
    const { SecretString } = await client.send(new GetSecretValueCommand({ SecretId: id }));
    return SecretString?.trim() || undefined;
  } catch (error) {
    if (error instanceof ResourceNotFoundException) return undefined;
    throw error;
  }
}
