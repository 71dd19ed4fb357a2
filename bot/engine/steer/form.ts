import { describeEndings, unacceptedFiles } from '../../catalog/arguments/accepted-files.ts';
import { assignFiles } from '../../catalog/arguments/assign-files.ts';
import { type Repair, repairArguments, type Signature } from '../../catalog/arguments/repair.ts';
import { validate } from '../../catalog/arguments/validate.ts';
import { fileArity, type Input, type JsonSchema } from '../../catalog/registry/json-schema.ts';
import { say, type Words } from '../../language/line.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import type { Core } from '../core.ts';
import type { Attachment } from '../record/request.ts';
import { changesWording } from '../report/repairs.ts';
import { sealValue } from '../secrets/sealed.ts';

/** What a person gave, on a command line, in a message or in a modal. */
export interface Given {
  values: Input;
  attachments: Attachment[];
}

export interface Filled extends Given {
  /** What is wrong, by field. Each message names the field and what it accepts. */
  errors: Record<string, Words>;
  /** The fields among `errors` that were simply not given. */
  missing: string[];
  /** Those that the receipt shows. */
  repairs?: Repair[];
}

/** Reads what a person gave as a schema's values: repaired, checked, each file placed, and sensitive ones sealed. */
export function fillForm(core: Core, run: string, timezone: string, signature: Signature, given: Given): Filled {
  const schema = signature.input;
  const properties = schema.properties ?? {};
  const { input: values, unknown, repairs } = repairArguments(signature, given.values, { timezone, now: core.now() });
  const { attachments, files, misfits } = placeFiles(schema, given.attachments);

  const errors: Filled['errors'] = { ...misfits };
  const known = Object.keys(properties).length > 0 ? Object.keys(properties) : say('form.none');
  for (const name of unknown) errors[name] = say('form.noParameter', { name, known });
  const missing: string[] = [];
  for (const fault of validate(schema, { ...values, ...files })) {
    const [field = ''] = fault.field.split('.');
    if (fault.missing && field === fault.field && !(field in errors)) missing.push(field);
    errors[field] ??= fault.message;
  }

  for (const [name, { writeOnly }] of Object.entries(properties)) {
    if (writeOnly && name in values) values[name] = sealValue(core.key, run, values[name]);
  }
  const shown = repairs.filter((it) => changesWording(it) && !properties[it.parameter.split('.')[0] ?? '']?.writeOnly);
  return { values, attachments, errors, missing, repairs: shown.length > 0 ? shown : undefined };
}

/** Gives each attachment a parameter. Files that are still in Slack have no hash yet, so stand-ins are checked. */
function placeFiles(
  schema: JsonSchema,
  given: Attachment[],
): { attachments: Attachment[]; files: Input; misfits: Filled['errors'] } {
  const standIns = given.map(
    ({ file }, index): FileRef => ({ id: String(index), name: file.name, size: 0, sha256: '' }),
  );
  const forParameter = (name: string | undefined): FileRef[] =>
    standIns.filter((_, index) => given[index]?.parameter === name);

  const named: Input = {};
  const misfits: Filled['errors'] = {};
  for (const name of new Set(given.flatMap(({ parameter }) => parameter ?? []))) {
    const arity = fileArity(schema.properties?.[name]);
    const chosen = forParameter(name);
    if (!arity) misfits[name] = say('form.noFileParameter', { name, known: describeFileParameters(schema) });
    else if (arity === 'one' && chosen.length > 1) misfits[name] = say('form.oneFile', { name, count: chosen.length });
    else named[name] = arity === 'one' ? chosen[0] : chosen;
  }

  for (const { field, message } of unacceptedFiles(schema, named)) misfits[field] = message;

  const files = assignFiles(schema, named, forParameter(undefined));
  const attachments = given.map((attachment, index) => {
    const holds = (name: string): boolean => [files[name]].flat().includes(standIns[index]);
    const parameter = attachment.parameter ?? Object.keys(files).find(holds);
    if (!parameter)
      misfits[attachment.file.name] = say('form.noPlace', {
        file: attachment.file.name,
        known: describeFileParameters(schema),
      });
    return { ...attachment, parameter };
  });
  return { attachments, files, misfits };
}

function describeFileParameters({ properties = {} }: JsonSchema): Words {
  const names = Object.entries(properties)
    .filter(([, parameter]) => fileArity(parameter))
    .map(([name, parameter]) =>
      say('ask.fieldWithChoices', { name, accepts: describeEndings(parameter) ?? say('form.anyFile') }),
    );
  return names.length > 0 ? say('form.fileParameters', { names }) : say('form.noFiles');
}
