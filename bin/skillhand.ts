#!/usr/bin/env node
import { main } from '../bot/cli/program.ts';

// The lock file holds an AWS SDK that supports this Node, so its notice about later releases is only noise.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

// A reader that has seen enough, such as `head`, is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

// A warning that cannot be written, as to a full disk, must not end a run.
process.stderr.on('error', () => {});

await main(process.argv);
