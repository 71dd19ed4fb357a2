/** When every process gets a signal, a parent such as npm passes its own on as well. That is still the first. */
const ECHO_MS = 1_000;

/** A later signal finds no listener, and so ends the process at once. */
export function firstSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const hear = (signal: NodeJS.Signals): void => {
      resolve(signal);
      setTimeout(() => process.off('SIGINT', hear).off('SIGTERM', hear), ECHO_MS).unref();
    };
    process.on('SIGINT', hear).on('SIGTERM', hear);
  });
}
