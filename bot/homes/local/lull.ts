const QUIET_MS = 20;
const MAX_WAIT_MS = 400;

/**
 * Returns a function that resolves once nobody has called it for a moment. The ingress and the workers share one
 * thread, so in a burst of requests the work waits until all of them have been acknowledged.
 */
export function lull(): () => Promise<void> {
  let waiting: { done: Promise<void>; quiet: NodeJS.Timeout } | undefined;
  return () => {
    if (waiting) {
      waiting.quiet.refresh();
      return waiting.done;
    }
    let release = (): void => {};
    const done = new Promise<void>((resolve) => {
      release = resolve;
    });
    const end = (): void => {
      clearTimeout(quiet);
      clearTimeout(limit);
      waiting = undefined;
      release();
    };
    const quiet = setTimeout(end, QUIET_MS);
    const limit = setTimeout(end, MAX_WAIT_MS);
    waiting = { done, quiet };
    return done;
  };
}
