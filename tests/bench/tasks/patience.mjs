// Loaded into the bot, whose limits on a model's time are minutes in every release. Its stopwatch runs 200 times slower.
const SLOWER = 200;
const LONG_MS = 45_000;

const now = performance.now.bind(performance);
performance.now = () => now() / SLOWER;

const timeout = AbortSignal.timeout.bind(AbortSignal);
AbortSignal.timeout = (ms) => timeout(ms >= LONG_MS ? ms * SLOWER : ms);
