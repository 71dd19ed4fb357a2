import { render } from 'preact';
import { App } from './app.tsx';

// A file dropped just outside a conversation would otherwise replace the page.
for (const type of ['dragover', 'drop'] as const) {
  document.addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes('Files') && !(event.target instanceof HTMLInputElement))
      event.preventDefault();
  });
}

render(<App />, document.body);
