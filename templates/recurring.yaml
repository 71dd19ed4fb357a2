template: recurring
description: Repeats a template, or the request that has just worked in this thread, at set times such as every Monday at 9. 定时重复执行。
not_for: A single later time, or listing and changing schedules, which /project schedules does.
keywords: [every day, every week, every Monday, recurring, regularly, 每天, 每周, 定时]
patterns:
  - '^(?:do|run|repeat|send|post|schedule) (?:this|that|it)(?: again)? (?<when>(?:every|each|daily|hourly|weekdays|weekends)\b.*)$'
  - '^(?:run|start|schedule) (?!(?:this|that|it) )(?<template>[\w-]+) (?<when>(?:every|each|daily|hourly|weekdays|weekends)\b.*)$'
  - '^(?<when>(?:every|each) [^,]+?),? (?:run|start) (?!(?:this|that|it)$)(?<template>[\w-]+)$'
examples:
  - do this every Monday at 9am
  - run alert_triage every weekday at 09:00

parameters:
  - name: when
    required: true
    description: Five crontab fields in the requester's time zone, or words such as "weekdays 09:00" or "every 2 hours".
  - name: template
    description: The template to start. Leave it out to repeat what has just been done here. If nothing has, do it once first.
  - { name: parameters, type: object, description: That template's parameters. }

steps:
  - name: terms
    skill: schedule.preview
    input: { when: "{{ when }}", template: "{{ template }}", parameters: "{{ parameters }}" }

  # Its confirmation shows the next times, and each effect that is approved in advance.
  - name: create
    skill: schedule.create
    input:
      template: "{{ steps.terms.output.template }}"
      repeats: "{{ steps.terms.output.repeats }}"
      parameters: "{{ steps.terms.output.parameters }}"
      cron: "{{ steps.terms.output.cron }}"
      timezone: "{{ steps.terms.output.timezone }}"
      next_times: "{{ steps.terms.output.next_times }}"
      approved_in_advance: "{{ steps.terms.output.approved_in_advance }}"
      template_digest: "{{ steps.terms.output.template_digest }}"
