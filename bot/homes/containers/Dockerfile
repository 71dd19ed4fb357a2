# The image of every TypeScript skill. Its context comes from stage-image.ts.
ARG BASE=public.ecr.aws/lambda/nodejs:24

FROM ${BASE} AS packages
WORKDIR /var/task
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-bin-links --no-audit --no-fund --no-update-notifier
# Nothing reads source maps or type declarations at run time, except the TypeScript compiler. AWS's base has no `find`.
RUN node -e "fs.globSync('node_modules/**/*.{js.map,cjs.map,mjs.map,ts.map,d.ts,d.cts,d.mts}') \
  .filter((file) => !file.includes('/typescript/')) \
  .forEach((file) => fs.rmSync(file, { recursive: true, force: true }))"

FROM ${BASE}
COPY --from=packages /var/task/node_modules /var/task/node_modules
COPY task /var/task
# As on one machine, the skill starts in its own folder.
WORKDIR /var/task/skills/domain/skill
USER 65534:65534
# The bundle speaks the Runtime API itself, so it replaces the base image's runtime client.
# Left to itself, Node would keep its heap to about half of the function's memory.
ENTRYPOINT ["sh", "-c", "exec node --max-old-space-size=$((${AWS_LAMBDA_FUNCTION_MEMORY_SIZE:-1024} * 9 / 10)) --enable-source-maps /var/task/bundle/main.mjs"]
