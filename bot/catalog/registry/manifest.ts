import type { z } from 'zod';
import type { declarationSchema } from '../../skill-api/declaration.ts';
import type { JsonSchema } from './json-schema.ts';

/** One version of one skill, as plain data. */
export interface Manifest extends z.output<typeof declarationSchema> {
  /** `domain.name` */
  id: string;
  domain: string;
  name: string;
  display_name: string;
  input: JsonSchema;
  output: JsonSchema;
  /** Its results are the team's own guidance, which the model may follow. No skill can declare this. */
  playbook?: true;
}

export type Effect = Manifest['effect'];
