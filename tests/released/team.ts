/** The repository of the team whose data the fixtures hold. Its approvals stay open for a century, so they never age. */
export const team = {
  config: { skills: ['files.*', 'knowledge.*'], approval_hours: 876_000 },
  templates: {
    change: `steps:
  - { name: first, skill: probe.write, input: { say: The first is written. } }
  - { name: second, skill: probe.set, needs: [first] }`,
    deploy: `lock: production
approval: { by: ["@approvers"] }
steps: [{ name: ship, skill: probe.page, input: { team: ops } }]`,
    lend: `steps:
  - { name: grant, skill: probe.write }
  - { name: wait, sleep: 1h, needs: [grant] }
finally:
  - { name: revoke, skill: probe.set }`,
    shaky: `steps:
  - { name: charge, skill: probe.write, input: { fault: crash } }
  - { name: after, skill: probe.read, needs: [charge] }`,
    stuck: `steps:
  - { name: broken, skill: probe.read, input: { fault: '500', times: 1 }, on_error: pause }`,
    survey: `parameters: [{ name: password, required: true, sensitive: true }]
steps:
  - { name: size, ask: { question: How many people?, type: integer } }
  - { name: open, skill: probe.unlock, needs: [size], input: { password: "{{ password }}" } }`,
    digest: 'steps: [{ name: note, skill: probe.write }]',
  },
};
