import { describe } from 'vitest';
import { stateStoreContract } from '../../support/contracts/state-store.ts';
import { testStore } from '../../support/store.ts';

describe('the state store on one machine', () => stateStoreContract(testStore));
