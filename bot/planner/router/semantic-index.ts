import { dot, normalized } from '../embeddings/embedder.ts';
import type { Routable } from './router.ts';
import { textsOf, UNRELATED_REQUESTS } from './skill-vectors.ts';

/** What the meaning of a request says of each skill, in catalog order. */
export interface SemanticScores {
  /** Similarity above that of unrelated requests, in their standard deviations. It is 0 for all but `among`. */
  meaning(among: number[]): Float32Array;
  /** 0 for a skill that is as close as the nearest skill is to an unrelated request, and 1 for the same text. */
  closeness(skill: number): number;
}

export type SemanticIndex = (request: Float32Array) => SemanticScores;

/** What all skills have in common tells none apart. Only this share is taken away, or a lone skill would vanish. */
const COMMON_SHARE = 0.7;
/** A skill with a broad description is close to everything. This share of that head start is taken away. */
const BREADTH_PENALTY = 0.5;

export function indexMeanings(catalog: Routable[], vectors: Map<string, Float32Array>): SemanticIndex {
  const vectorOf = (text: string): Float32Array => vectors.get(text) as Float32Array;
  const skills = catalog.map((skill) => normalized(meanVector(textsOf(skill).map(vectorOf))));
  const unrelated = UNRELATED_REQUESTS.map(vectorOf);
  const nearest = (request: Float32Array): number =>
    skills.reduce((best, skill) => Math.max(best, dot(request, skill)), -1);
  const nearestByChance = median(unrelated.map(nearest));

  // Ranking asks what sets a skill apart. Closeness keeps the common part, which shows that a request is in scope.
  const distinct = centred(skills);
  const { baselines, deviation } = chanceLevels(distinct, unrelated);

  return (request) => {
    if (request.length !== skills[0]?.length) throw new Error('The request and the skills have vectors of two sizes.');
    return {
      meaning(among) {
        const scores = new Float32Array(skills.length);
        for (const skill of among) {
          scores[skill] = (dot(request, distinct[skill] as Float32Array) - (baselines[skill] as number)) / deviation;
        }
        return scores;
      },
      closeness: (skill) =>
        (dot(request, skills[skill] as Float32Array) - nearestByChance) / (1 - nearestByChance || 1),
    };
  };
}

function centred(skills: Float32Array[]): Float32Array[] {
  const common = meanVector(skills).map((value) => COMMON_SHARE * value);
  // Every request reads all of these, which is quicker when they lie side by side in memory.
  const block = new Float32Array(skills.length * common.length);
  return skills.map((skill, place) => {
    const row = block.subarray(place * common.length, (place + 1) * common.length);
    row.set(normalized(skill.map((value, axis) => value - (common[axis] as number))));
    return row;
  });
}

/** The similarity that each skill has to beat, and how much similarity varies by chance. */
function chanceLevels(skills: Float32Array[], unrelated: Float32Array[]): { baselines: number[]; deviation: number } {
  const chance = skills.map((skill) => unrelated.map((request) => dot(request, skill)));
  const usual = mean(chance.flat());
  return {
    baselines: chance.map((own) => usual + BREADTH_PENALTY * (mean(own) - usual)),
    deviation: Math.sqrt(mean(chance.flat().map((similarity) => (similarity - usual) ** 2))) || 1,
  };
}

function meanVector(vectors: Float32Array[]): Float32Array {
  const sum = vectors.reduce((total, vector) => total.map((value, axis) => value + (vector[axis] as number)));
  return sum.map((value) => value / vectors.length);
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}
