import { nearest } from './nearest.ts';
import type { Skill } from './registry.ts';

/**
 * Settles whether a skill acts as the person. With its connection configured it does, and loses the secret that this
 * stands in for. Otherwise it keeps that secret or, if it named none, is off.
 */
export function withConnection(skill: Skill, configured: string[]): Skill {
  const { connection, instead_of: secret, ...uses } = skill.manifest.uses;
  if (!connection) return skill;
  if (!configured.includes(connection)) {
    if (secret) return { ...skill, manifest: { ...skill.manifest, uses } };
    const [meant] = nearest(connection, configured);
    const lack = `the connection ${connection} in skillhand.yaml${meant ? ` (which has ${meant})` : ''}`;
    return { ...skill, lacks: [...skill.lacks, lack] };
  }
  const secrets = uses.secrets.filter((name) => name !== secret);
  const requires = skill.manifest.requires?.filter((name) => name !== secret);
  return {
    ...skill,
    manifest: { ...skill.manifest, requires, uses: { ...uses, secrets, connection } },
    lacks: skill.lacks.filter((lack) => lack !== `the secret ${secret}`),
  };
}
