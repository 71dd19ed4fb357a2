import * as esbuild from 'esbuild';

let running = 0;

/**
 * esbuild's `build`, which ends its service process once no build needs it: that keeps up to 200 MB otherwise. So every
 * build in the bot's process must come through here, or it could be cut off.
 */
export const build: typeof esbuild.build = async (options) => {
  running++;
  try {
    return await esbuild.build(options);
  } finally {
    if (--running === 0) await esbuild.stop();
  }
};
