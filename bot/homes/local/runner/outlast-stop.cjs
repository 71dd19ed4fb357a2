// Preloaded into a skill's Node, which undoes an ignored SIGTERM as it starts. See launch.ts.
process.on('SIGTERM', () => {});
// The processes that the skill forks are its own to stop.
process.execArgv.splice(0, 2);
