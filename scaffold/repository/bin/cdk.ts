// `npx skillhand install --aws` installs what this needs.
import { deployApp } from 'skillhand/cdk';

// To put the bot in a stack of your own, call `await Skillhand.create(stack, 'Bot')` instead.
await deployApp();
