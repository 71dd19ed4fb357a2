template: weekly_report
description: Builds the week's report from notes, screenshots and a git log, and stores it in the channel. 生成周报。
keywords: [weekly report, status report, week in review, 周报]
patterns:
  - '^(?:please )?(?:(?:make|write|build|create|generate) )?(?:me )?(?:(?:a|the|my|our) )?weekly report\b(?: from (?:these|my) notes(?: and screenshots)?)?'
  - "^请?(?:帮我)?(?:生成|写|做)(?:一份|本周的?)?周报"
examples:
  - write the weekly report from these notes and screenshots
  - 用这些笔记和截图生成周报

parameters:
  - {
      name: notes,
      type: files,
      max: 20,
      required: true,
      accept: [md, markdown, txt],
      description: "The week's notes, one item a line.",
    }
  - {
      name: screenshots,
      type: files,
      max: 20,
      accept: [png, jpg, jpeg, webp, gif],
      description: Shown with the text that they hold.,
    }
  - { name: bundle, type: file, accept: [bundle], description: A file made by git bundle create. }
  - { name: repository, description: "Instead of a bundle: an https address, or the name of a configured repository." }
  - { name: since, default: 7d, description: "The first day of commits, or a span such as 14d." }
  - { name: title, default: Weekly report, max: 200, description: "The report's heading." }
  - { name: format, enum: [html, pdf, docx], default: html, description: docx is Word. }
  - { name: encoding, description: "Of the notes, such as gbk. Default: detected." }
  - { name: post_to, type: channel, description: Another channel that gets the report too. }

steps:
  # The three sources are read at once. The report goes on without the log or a screenshot's text, and the answer says why.
  - name: sources
    results: partial
    parallel:
      - name: notes
        skill: docs.text_parse@^1
        input: { notes: "{{ notes.first }}", more_notes: "{{ notes | slice: 1, 20 }}", encoding: "{{ encoding }}" }
        on_error: fail
      - name: screenshots
        skill: docs.image_ocr@^1
        for_each: "{{ screenshots }}"
        input: { image: "{{ item }}" }
      - name: git
        if: bundle or repository
        skill: dev.git_log_read@^1
        input: { bundle: "{{ bundle }}", remote: "{{ repository }}", since: "{{ since }}", limit: 1000 }

  - name: summary
    optional: true
    skill: text.summarize
    input:
      instruction: >-
        Open a weekly report for a manager, in at most four sentences and in the language of the notes: what was
        achieved, what is blocked, and what comes next.
      text: |-
        Notes: {{ steps.notes.output.by_status }}
        Screenshots: {{ steps.screenshots.output | compact | map: 'text' | join: '\n' | truncate: 2000 }}
        Commits: {{ steps.git.output.commits | map: 'subject' | join: '; ' | truncate: 2000 }}
    on_error: skip

  # A skipped step reads as null, and the report leaves out what is empty.
  - name: report
    skill: docs.report_format@^1
    needs: [sources]
    input:
      title: "{{ title }}"
      date: "{{ run.date }}"
      format: "{{ format }}"
      language: "{{ steps.notes.output.language }}"
      summary: "{{ steps.summary.output.text | default: '' }}"
      figures:
        - { label: Done, value: "{{ steps.notes.output.by_status.done.size }}" }
        - { label: Blocked, value: "{{ steps.notes.output.by_status.blocked.size }}" }
        - { label: To do, value: "{{ steps.notes.output.by_status.todo.size }}" }
        - { label: "Commits ({{ since }})", value: "{{ steps.git.output.commits.size }}" }
      sections:
        - { heading: Done, items: "{{ steps.notes.output.by_status.done }}" }
        - { heading: Blocked, items: "{{ steps.notes.output.by_status.blocked }}" }
        - { heading: To do, items: "{{ steps.notes.output.by_status.todo }}" }
        - { heading: Notes, items: "{{ steps.notes.output.by_status.note }}" }
        - heading: Screenshots
          plain_text: "{{ steps.screenshots.output | compact | map: 'text' }}"
          images: "{{ screenshots }}"
        - heading: Commits
          rows: "{{ steps.git.output.commits }}"
          columns: [date, author, subject]
      translations:
        zh:
          Weekly report: 周报
          Done: 已完成
          Blocked: 受阻
          To do: 待办
          Notes: 其他
          Screenshots: 截图
          Commits: 代码提交
          Date: 日期
          Author: 作者
          Subject: 说明

  # The report does not exist yet when approval is asked. `preapproved` saves asking again once it does.
  - name: store
    skill: files.file_write@^1
    input:
      { path: "reports/{{ run.date }}-{{ steps.report.output.file.name }}", file: "{{ steps.report.output.file }}" }
    preapproved: true
    on_error: retry

  - name: post
    if: post_to
    skill: slack.send_notification
    needs: [store]
    input:
      to: "{{ post_to }}"
      text: "{{ steps.report.output.title }}, {{ run.date }}"
      files: ["{{ steps.report.output.file }}"]
    preapproved: true

show: [report]
reply: "{{ steps.notes.message }} {{ steps.store.message }}"
