/** The calls that hold, or wait for, the slots of one skill or resource. Pure: a line is a list, oldest first. */

export interface Ticket {
  run: string;
  step: string;
  user: string;
  skill: string;
  /** The skill's own limit, which holds beside the line's. */
  most?: number;
  since: number;
  /** Given as it joins. Lower rounds are served first. */
  round?: number;
  /** The ticket lapses then, so that neither a dead worker nor a cancelled run keeps a place. */
  until: number;
  /** Set while it has a slot. `process` is for a home that knows every other process to be dead. */
  hold?: { id: string; process: string };
  /** Its turn has come, and its run has been told. */
  called?: boolean;
  /** It is neither held to the length of the queue, nor makes that longer for others. */
  uncounted?: boolean;
}

export interface Bounds {
  slots: number;
  /** How many runs may wait. */
  queue: number;
}

/** Keeps a line within one item of the store. */
const MAX_TICKETS = 1_200;
/** How long a slot is kept for a run that is due to come for it. */
const PICK_UP_MS = 10_000;
const RETRY_MS = { perWave: 1_000, most: 30_000 };

export function isWaiting(ticket: Ticket, { run, step }: Pick<Ticket, 'run' | 'step'>): boolean {
  return !ticket.hold && ticket.run === run && ticket.step === step;
}

/** In the order in which they will be served. */
export function waitersOf(line: Ticket[]): Ticket[] {
  const rank = ({ called, round = 0 }: Ticket): number => (called ? -1 : round);
  return line.filter(({ hold }) => !hold).sort((a, b) => rank(a) - rank(b));
}

/** People take turns: a call joins the round after the one being served, or after its requester's last call. */
function roundFor(line: Ticket[], user: string): number {
  const [next] = waitersOf(line);
  const served = line.some(({ hold }) => hold) ? line.filter(({ hold }) => hold) : [next ?? { round: 0 }];
  const own = line.filter((ticket) => ticket.user === user);
  return Math.max(...[...served, ...own].map(({ round = 0 }) => round)) + 1;
}

/** Gives `wanted` its slot, or else a place in the line. If the line is full, it is left out. */
export function join(line: Ticket[], wanted: Ticket, bounds: Bounds, now: number): Ticket[] {
  const known = line.find((ticket) => isWaiting(ticket, wanted));
  const mine = known ?? { ...wanted, hold: undefined, round: roundFor(line, wanted.user) };
  const joined = known ? line : [...line, mine];
  if (entitled(joined, bounds).includes(mine)) return replace(joined, mine, { ...wanted, round: mine.round });
  if (!known && isFull(line, wanted, bounds)) return line;

  const until = now + retryMs(joined, mine, bounds, now) + PICK_UP_MS;
  return replace(joined, mine, { ...mine, until, called: undefined });
}

/** A waiter is called when its turn comes. It looks by itself only in case that is lost, so it may look seldom. */
export function retryMs(line: Ticket[], ticket: Ticket, { slots }: Bounds, now: number): number {
  const waves = Math.ceil((waitersOf(line).indexOf(ticket) + 1) / slots);
  return Math.round(Math.min(Math.max(waves * RETRY_MS.perWave, now - ticket.since), RETRY_MS.most));
}

/** A slot that was never used turns back into the first place in the line, as its step will come again. */
export function unhold(ticket: Ticket, now: number): Ticket {
  return { ...ticket, hold: undefined, called: true, until: now + PICK_UP_MS };
}

/** Marks the waiters whose turn has newly come. */
export function callNext(line: Ticket[], bounds: Bounds, now: number): { line: Ticket[]; called: Ticket[] } {
  const called = entitled(line, bounds).filter((ticket) => !ticket.called);
  return { line: line.map((ticket) => (called.includes(ticket) ? unhold(ticket, now) : ticket)), called };
}

/** The waiters that the free slots belong to. */
function entitled(line: Ticket[], { slots }: Bounds): Ticket[] {
  const inside = line.filter(({ hold }) => hold);
  const holders = inside.length;
  for (const ticket of waitersOf(line)) {
    if (inside.length >= slots) break;
    if (inside.filter(({ skill }) => skill === ticket.skill).length < (ticket.most ?? slots)) inside.push(ticket);
  }
  return inside.slice(holders);
}

/** A run that is already here may add its other steps, since refusing them would fail it half-way. */
function isFull(line: Ticket[], { run, uncounted }: Ticket, { queue }: Bounds): boolean {
  if (line.length >= MAX_TICKETS) return true;
  if (uncounted) return false;
  const waitingRuns = new Set(line.flatMap((ticket) => (ticket.hold || ticket.uncounted ? [] : [ticket.run])));
  return waitingRuns.size >= queue && !line.some((ticket) => ticket.run === run);
}

function replace(line: Ticket[], old: Ticket, next: Ticket): Ticket[] {
  return line.map((ticket) => (ticket === old ? next : ticket));
}
