export { textOf } from '../fake-slack/index.ts';
export { attach, attachFile } from './attachments.ts';
export type { ChatOptions, Outcome } from './outcome.ts';
export type { RunSkillOptions, SkillResult } from './run-skill.ts';
export { runSkill } from './run-skill.ts';
export { type Script, type ScriptedModel, type ScriptedTurn, startScriptedModel } from './scripted-model.ts';
export { startTestBot, type TestBot, type TestBotOptions } from './test-bot.ts';
