import express from 'express';
import { Delivery, type DeliveryOptions, type EventAck } from './delivery.ts';
import { addExamples, type Examples } from './example-workspace.ts';
import { type Fault, Faults, type RandomFaults } from './faults.ts';
import { fileRoutes } from './file-routes.ts';
import { FileShelf, type Keeping } from './file-shelf.ts';
import { type Click, type Command, click, command, type Sent, type Shortcut, shortcut } from './interactions.ts';
import { listen } from './listen.ts';
import { dismiss, type Submission, type Submitted, submit } from './modals.ts';
import { type Ack, APP, type Channel, type Message, type MessageRef, TEAM, type User, type UserRef } from './model.ts';
import { type Observing, observing } from './observing.ts';
import { responseRoutes } from './response-url.ts';
import { defaultSettings, type Site, type SiteSettings } from './site.ts';
import { Sockets } from './socket-mode.ts';
import { echo, edit, openHome, type Place, type Said, type Saying, say, stop } from './speaking.ts';
import { Tickets } from './tickets.ts';
import { type ApiCall, webApi } from './web-api.ts';
import type { Json } from './wire.ts';
import { type NewChannel, type NewUser, Workspace } from './workspace.ts';

export type { Ack, Channel, Message, SlackFile, Upload, User, View } from './model.ts';
export { mentionsIn, textOf } from './plain-text.ts';

export interface FakeSlackOptions extends Partial<SiteSettings> {
  port?: number;
  host?: string;
  /** Without it, the workspace ends with `close`. */
  keeping?: Keeping;
}

/** A Slack workspace which real Slack clients reach over HTTP and WebSocket. */
export interface FakeSlack extends Examples, Observing {
  /** Ends in `/api/`. */
  apiUrl: string;
  botToken: string;
  appToken: string;
  signingSecret: string;
  botUserId: string;
  teamId: string;
  settings: SiteSettings;
  workspace: Workspace;
  files: FileShelf;

  /** Sets the app's request URL. An open Socket Mode connection takes precedence. */
  connect(eventsUrl: string): void;
  sockets: Pick<Sockets, 'count' | 'recycle' | 'drop'>;
  addUser(user: NewUser): User;
  addChannel(channel: NewChannel): Channel;
  dm(user?: UserRef): Channel;

  say(saying: Saying): Promise<Said>;
  edit(change: { message: MessageRef; text: string }): Promise<Said>;
  command(command: Command): Promise<Sent>;
  click(click: Click): Promise<Sent>;
  shortcut(shortcut: Shortcut): Promise<Sent>;
  submit(submission: Submission): Promise<Submitted>;
  dismiss(modal: Omit<Submission, 'values'>): Promise<void>;
  openHome(user?: UserRef): Promise<EventAck>;
  stop(session: Place & { threadTs: string }): Promise<EventAck>;
  /** Sends a whole event envelope, command or interaction, once. */
  deliver(payload: Json, options?: DeliveryOptions): Promise<Ack>;

  failNext(method: string, fault?: Fault): void;
  failRandomly(faults: RandomFaults): void;
  clearFaults(): void;
  close(): Promise<void>;
}

export async function startFakeSlack(options: FakeSlackOptions = {}): Promise<FakeSlack> {
  const { port = 0, host = '127.0.0.1', keeping, ...overrides } = options;
  const { server, origin, close } = await listen(port, host);
  const settings = { ...defaultSettings(), ...overrides };
  const workspace = new Workspace();
  const examples = addExamples(workspace);
  const files = await openKept(workspace, origin, keeping).catch((error: unknown) =>
    close().then(() => Promise.reject(error)),
  );
  const site: Site = { origin, settings, workspace, files, tickets: new Tickets(), tally: {} };
  const faults = new Faults();
  const calls: ApiCall[] = [];
  const sockets = new Sockets(server, site);
  const delivery = new Delivery(settings, sockets);

  server.on('request', express().use(webApi(site, faults, calls), fileRoutes(site), responseRoutes(site, calls)));
  workspace.on('post', (message) => echo(site, delivery, message));

  return {
    ...examples,
    ...observing(site, calls),
    apiUrl: `${origin}/api/`,
    botToken: settings.botToken,
    appToken: settings.appToken,
    signingSecret: settings.signingSecret,
    botUserId: APP.userId,
    teamId: TEAM.id,
    settings,
    workspace,
    files,
    sockets,
    connect(eventsUrl) {
      delivery.eventsUrl = eventsUrl;
    },
    addUser: (user) => workspace.addUser(user),
    addChannel: (channel) => workspace.addChannel(channel),
    dm: (user = 'member') => workspace.dm(user),
    say: (given) => say(site, delivery, given),
    edit: (given) => edit(site, delivery, given),
    command: (given) => command(site, delivery, given),
    click: (given) => click(site, delivery, given),
    shortcut: (given) => shortcut(site, delivery, given),
    submit: (given) => submit(site, delivery, given),
    dismiss: (given) => dismiss(site, delivery, given),
    openHome: (user = 'member') => openHome(site, delivery, user),
    stop: (session) => stop(site, delivery, session),
    deliver: (payload, given) => delivery.send(payload, given),
    failNext: (method, fault) => faults.failNext(method, fault),
    failRandomly: (random) => faults.failRandomly(random),
    clearFaults: () => faults.clear(),
    close() {
      delivery.close();
      sockets.close();
      return close().then(() => files.close());
    },
  };
}

async function openKept(workspace: Workspace, origin: string, keeping?: Keeping): Promise<FileShelf> {
  const shelf = new FileShelf(origin, keeping);
  const restore = (message: Message): Message => ({
    ...message,
    files: message.files?.map((it) => shelf.addressed(it)),
  });
  if (keeping) workspace.keepIn(keeping.folder, restore);
  return shelf;
}
