template: data_analysis_report
description: Cleans a CSV, Excel or JSON table and writes an HTML report with its statistics and charts. 生成数据分析报告。
keywords: [analysis report, data report, full analysis, 分析报告, 数据报告]
patterns:
  - "^(?:please )?(?:(?:make|write|build|create|generate) )?(?:me )?(?:(?:an?|the) )?(?:data )?analysis report(?: (?:of|for|from|on) (?:this|the attached)(?: (?:csv|data|file|sheet|spreadsheet|table))?)?[.!]?$"
  - "^请?(?:帮我)?(?:生成|写|做)(?:一份)?(?:数据)?分析报告。?$"
examples:
  - make an analysis report from this spreadsheet
  - 生成一份数据分析报告

parameters:
  - {
      name: table,
      type: table,
      required: true,
      accept: [csv, tsv, xlsx, xlsm, xls, ods, json, jsonl, ndjson],
      description: The table to analyse.,
    }
  - { name: measure, description: "The column of numbers to chart. Default: the last one of money, or else the last." }
  - {
      name: by,
      description: "The column of categories to chart it by. Default: the first text column that is not an id.",
    }
  - { name: title, max: 200, description: "The report's heading. Default: from the file's name." }
  - { name: post_to, type: channel, description: Another channel that gets the report too. }
  # Needed only when the file leaves something open. The answer then says which to set.
  - { name: sheet, description: The sheet of a workbook that has several. }
  - { name: header_row, type: integer, min: 0, description: "The line with the column names, or 0 if none." }
  - { name: date_order, enum: [dmy, mdy], description: How to read 03/04/2026. }
  - { name: decimal_mark, enum: [point, comma], description: How to read 1.234. }
  - { name: non_numbers, enum: [skip], description: Counts stray text in a column of numbers as missing. }
  - { name: totals, enum: [keep, skip], description: Whether rows labelled Total are data. }
  - { name: hidden_rows, enum: [keep], description: Reads a sheet's hidden rows too. }
  - { name: encoding, description: "The text encoding, such as gbk." }

variables:
  heading: "{{ table.name | default: 'the rows' | prepend: 'Analysis of ' | truncate: 200 }}"
  # As a list, so that `concat` can put it after the defaults.
  chosen: ["{{ measure }}"]

steps:
  # Every data skill cleans as it reads, so each gets the original, which still has its currency and percent signs.
  - name: clean
    skill: data.data_clean@^1
    input: &table
      table: "{{ table }}"
      sheet: "{{ sheet }}"
      header_row: "{{ header_row }}"
      date_order: "{{ date_order }}"
      decimal_mark: "{{ decimal_mark }}"
      non_numbers: "{{ non_numbers }}"
      totals: "{{ totals }}"
      hidden_rows: "{{ hidden_rows }}"
      encoding: "{{ encoding }}"

  - name: stats
    skill: data.data_stats@^1
    input: *table

  # Each chart is drawn if the table has a column for it. If one fails, the answer says why, and the report goes on.
  - name: charts
    results: partial
    parallel:
      - name: breakdown
        if: "steps.stats.output.columns | where: 'type', 'text' | default: by"
        skill: data.data_chart@^1
        input: &chart
          <<: *table
          x: "{{ by }}"
          # The chosen column, or else the last of money: a number column's `values` is its unit.
          y: >-
            {{ steps.stats.output.columns | where: 'type', 'number' | where: 'values' | reject: 'values', 'in %'
               | map: 'name' | concat: chosen | compact | last }}
          aggregate: sum
      - name: trend
        if: "steps.stats.output.columns | where: 'type', 'date'"
        skill: data.data_chart@^1
        input:
          <<: *chart
          x: "{{ steps.stats.output.columns | where: 'type', 'date' | map: 'name' | first }}"

  - name: report
    skill: docs.report_format@^1
    needs: [charts]
    input:
      title: "{{ title | default: heading }}"
      subtitle: "{{ run.date | date: '%-d %B %Y' }}"
      figures:
        - { label: Rows, value: "{{ steps.stats.output.rows }}" }
        - { label: Columns, value: "{{ steps.stats.output.columns.size }}" }
        - { label: Missing values, value: "{{ steps.stats.output.columns | sum: 'missing' }}" }
        - { label: Repeated rows, value: "{{ steps.clean.output.duplicates }}" }
      sections:
        - { heading: Breakdown, images: ["{{ steps.breakdown.output.chart }}"] }
        - { heading: Over time, images: ["{{ steps.trend.output.chart }}"] }
        - heading: Number columns
          rows: "{{ steps.stats.output.columns | where: 'type', 'number' }}"
          columns: [name, missing, sum, mean, median, min, max]
        - heading: Other columns
          rows: "{{ steps.stats.output.columns | reject: 'type', 'number' }}"
          columns: [name, type, missing, values]
        - { heading: Cleaning, text: "{{ steps.clean.message }}" }

  - name: post
    if: post_to
    skill: slack.send_notification
    input: { to: "{{ post_to }}", text: "{{ title | default: heading }}", files: ["{{ steps.report.output.file }}"] }
    preapproved: true

show: [report, clean]
reply: "{{ steps.stats.message }}"
