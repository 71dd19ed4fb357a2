import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Skill } from '../../../bot/catalog/registry/registry.ts';
import type { EmbedRequest } from '../../../bot/homes/aws/own-functions.ts';
import type { SkillEvent } from '../../../bot/skill-api/protocol.ts';
import { type Resource, readAssembly, readJson, type Template } from '../../lib/synth.ts';
import { root } from '../../support/cli.ts';
import { startSkillProcess } from '../../support/skill-process.ts';
import { startEmbedder } from './embedder-bundle.ts';
import { ACCOUNT, type Emulator, REGION, serveFunctions } from './emulator.ts';

/** MiniStack cannot create these. cfn-lint checks them. */
const UNKNOWN_TYPES = /^AWS::(Route53Resolver::|Logs::QueryDefinition)/;

/** `cdk bootstrap`, `cdk synth` and `cdk deploy`, as an operator runs them. */
export async function deploy(emulator: Emulator, botDir: string, stage: string) {
  const out = join(emulator.home, 'cdk.out');
  const env = { ...emulator.env, SKILLHAND_DIR: botDir };
  const cdk = (...args: string[]) => promisify(execFile)(join(root, 'node_modules/.bin/cdk'), args, { cwd: root, env });
  await cdk('synth', '--quiet', '--output', out, '--context', `stage=${stage}`);
  await cdk('bootstrap', '--app', out, `aws://${ACCOUNT}/${REGION}`);

  const images = await standInForImages(out, emulator);
  const deathsFile = join(emulator.home, 'deaths');
  fitToEmulator(out, images.variables, deathsFile);
  const outputsFile = join(emulator.home, 'outputs.json');
  await cdk('deploy', '--app', out, '--require-approval', 'never', '--outputs-file', outputsFile);
  const outputs = Object.entries<string>(readJson(outputsFile)[`skillhand-${stage}`]);
  const [apiId] = new URL(outputs.find(([name]) => name.includes('Url'))?.[1] ?? '').hostname.split('.');
  return {
    url: `${emulator.url}/_aws/execute-api/${apiId}/$default`,
    deathsFile,
    calls: images.calls,
    pings: images.pings,
    network: images.network,
    functions: images.functions,
    embedded: images.embedded,
    destroy: () => cdk('destroy', '--app', out, '--force'),
    close: images.close,
  };
}

/** There is no Docker here. Each image function is answered by the bundle from its image's build context. */
async function standInForImages(out: string, emulator: Emulator) {
  symlinkSync(join(root, 'node_modules'), join(out, 'node_modules'));
  const functions = readAssembly(out).all('AWS::Lambda::Function');
  const { dockerImages } = readJson(assetsFile(out));
  const contextOf = (name: RegExp | string) => {
    const image = functions.find(({ Properties }) => Properties.FunctionName.match(name))?.Properties.Code.ImageUri;
    return join(out, dockerImages[image['Fn::Sub'].split(':').pop()].source.directory);
  };
  const embedder = await startEmbedder(contextOf(/-embedder$/));
  const embedded: string[] = [];
  const calls: SkillEvent[] = [];
  const pings: string[] = [];
  /** A test can change where an event's URLs lead. */
  const network = { carry: (event: string) => event };
  const server = await serveFunctions(async (name, event: SkillEvent & EmbedRequest) => {
    if (name.endsWith('-embedder')) {
      embedded.push(...event.texts);
      return embedder.handle(event);
    }
    const task = join(contextOf(name), 'task');
    const folder = join(task, 'skills/domain/skill');
    mkdirSync(folder, { recursive: true });
    const source = { folder, command: [process.execPath, join(task, 'bundle/main.mjs')] };
    const skill = await startSkillProcess({ source } as Skill, emulator.env as Record<string, string>);
    if (event.context) calls.push(event);
    else pings.push(name);
    return (await skill.invoke(JSON.parse(network.carry(JSON.stringify(event)))).finally(skill.stop)).body;
  });
  return {
    variables: server.variables,
    functions,
    calls,
    pings,
    network,
    embedded,
    close: () => server.close().then(embedder.close),
  };
}

/** All that differs between what is deployed here and what would go to AWS. */
function fitToEmulator(out: string, proxyVariables: object, deathsFile: string) {
  const mortal = {
    NODE_OPTIONS: `--require ${join(root, 'tests/homes/aws/mortal-worker.cjs')}`,
    DEATHS_FILE: deathsFile,
  };
  for (const [name, template] of readAssembly(out).templates) {
    const known = Object.entries(template.Resources).filter(([, { Type }]) => !UNKNOWN_TYPES.test(Type));
    template.Resources = Object.fromEntries(known);
    for (const [, resource] of known) fitResource(resource, template, proxyVariables);
    const worker = known.find(([, { Properties }]) => /-worker$/.test(Properties?.FunctionName))?.[1];
    if (worker) Object.assign(worker.Properties.Environment.Variables, mortal);
    writeFileSync(join(out, name), JSON.stringify(template, withSecretArns(template)));
  }
  writeFileSync(assetsFile(out), JSON.stringify({ ...readJson(assetsFile(out)), dockerImages: {} }));
}

function assetsFile(out: string) {
  return join(out, readdirSync(out).find((name) => name.endsWith('.assets.json')) ?? '');
}

function fitResource(resource: Resource, { Resources }: Template, proxyVariables: object) {
  resource.DependsOn &&= resource.DependsOn.filter((id) => id in Resources);
  const { Properties: properties } = resource;
  if (properties?.PackageType !== 'Image') return;
  properties.Environment = { Variables: { ...properties.Environment?.Variables, ...proxyVariables } };
}

/** On AWS a secret's Ref is its ARN. In MiniStack it is its name. */
function withSecretArns({ Resources }: Template) {
  return (_: string, value: { Ref?: string }) =>
    Resources[value?.Ref ?? '']?.Type === 'AWS::SecretsManager::Secret' ? { 'Fn::GetAtt': [value.Ref, 'Id'] } : value;
}
