# As first.yaml. These were written after the rule was in place.
- {
    text: "hey, can you draw a bar chart of units by quarter?",
    files: [sales.csv],
    call: [data_chart, { table: sales.csv, type: bar, y: units, x: quarter }],
  }
- { text: plot revenue by region without the North, files: [sales.csv] }
- { text: chart revenue by top 3 products, files: [sales.csv] }
- { text: chart revenue growth by quarter, files: [sales.csv] }
- { text: chart revenue and units by region, files: [sales.csv] }
- { text: chart revenue by region sorted alphabetically, files: [sales.csv] }
- {
    text: average units per product,
    files: [sales.csv],
    call: [data_chart, { table: sales.csv, aggregate: average, y: units, x: product }],
  }
- { text: chart revenue by region, files: [sales.csv, hills.jpg] }
- { text: describe sales.csv for Q2, files: [sales.csv], call: [data_stats, { table: sales.csv, filter: Q2 }] }
- { text: summarise this spreadsheet for my manager, files: [sales.csv] }
- { text: analyse this data in French, files: [sales.csv] }
- {
    text: dedupe this table by product,
    files: [sales.csv],
    call: [data_merge, { tables: [sales.csv], key: [product] }],
  }
- { text: remove the duplicates and keep the latest, files: [sales.csv] }
- { text: turn this into a pdf, files: [sales.csv] }
- {
    text: "SELECT product, max(units) FROM sales GROUP BY 1",
    files: [sales.csv],
    call: [data_query, { tables: [sales.csv], sql: "SELECT product, max(units) FROM sales GROUP BY 1" }],
  }
- {
    text: convert hills.jpg to webp,
    files: [hills.jpg],
    call: [image_batch_process, { images: [hills.jpg], format: webp }],
  }
- {
    text: resize sunset.jpg to 120 wide,
    files: [hills.jpg, sunset.jpg],
    call: [image_batch_process, { images: [sunset.jpg], width: 120 }],
  }
- {
    text: make this 5000 wide,
    files: [hills.jpg],
    call: [image_batch_process, { images: [hills.jpg], width: 5000, enlarge: true }],
  }
- { text: shrink these photos to under 20 kB, files: [hills.jpg, sunset.jpg] }
- { text: crop this to a square, files: [hills.jpg] }
- {
    text: get the text from page 2 of the pdf,
    files: [handbook.pdf],
    call: [pdf_extract, { pdf: handbook.pdf, first_page: 2, last_page: 2 }],
  }
- { text: read this pdf and tell me the deadline, files: [handbook.pdf] }
- { text: extract the images from this pdf, files: [handbook.pdf] }
- {
    text: tar these up,
    files: [sales.csv, notes.md],
    call: [compress_folder, { files: [sales.csv, notes.md], format: tar }],
  }
- { text: zip these into two archives, files: [sales.csv, notes.md] }
- { text: unzip this, files: [notes.md] }
- { text: save this as team/notes.md, files: [notes.md], call: [file_write, { file: notes.md, path: team/notes.md }] }
- {
    text: save this as team/copy.md unless it exists,
    files: [notes.md],
    call: [file_write, { file: notes.md, path: team/copy.md, overwrite: false }],
  }
- {
    text: show the last 3 commits of this bundle,
    files: [project.bundle],
    call: [git_log_read, { bundle: project.bundle, limit: 3 }],
  }
- { text: list commits by the newest contributor, files: [project.bundle] }
- { text: what is the capital of Peru? }
- {
    after: [summarise this csv],
    text: just the West,
    files: [sales.csv],
    call: [data_stats, { table: sales.csv, filter: West }],
  }
- {
    after: [resize this to 200 wide],
    text: convert it to png,
    files: [hills.jpg],
    call: [image_batch_process, { images: [hills.jpg], width: 200, format: png }],
  }
- {
    text: 请按产品画一张收入的折线图,
    files: [销售.csv],
    call: [data_chart, { table: 销售.csv, x: 产品, y: 收入, type: 折线 }],
  }
- { text: 按地区画出上个月收入的图表, files: [销售.csv] }
- { text: 不要按地区画收入图，按季度, files: [销售.csv], call: [data_chart, { table: 销售.csv, x: 季度, y: 收入 }] }
- { text: 帮我总结一下这份数据，谢谢, files: [销售.csv], call: [data_stats, { table: 销售.csv }] }
- { text: 统计去年的数据, files: [销售.csv] }
- { text: 哪个地区卖得最好？, files: [销售.csv] }
- { text: 把这张表按产品去重, files: [销售.csv], call: [data_merge, { tables: [销售.csv], key: [产品] }] }
- { text: 整理表格并删除最后一列, files: [销售.csv] }
- { text: 把照片转成 png, files: [hills.jpg], call: [image_batch_process, { images: [hills.jpg], format: png }] }
- { text: 把图片旋转九十度, files: [hills.jpg] }
- { text: 把这些图片缩小到一半, files: [hills.jpg, sunset.jpg] }
- {
    text: 读取 PDF 第 2 页,
    files: [handbook.pdf],
    call: [pdf_extract, { pdf: handbook.pdf, first_page: 2, last_page: 2 }],
  }
- { text: 把这个 PDF 拆成三份, files: [handbook.pdf] }
- { text: 把这些文件加密后打包, files: [sales.csv, notes.md] }
- { text: 列出 team 目录下的文件, call: [file_list, { folder: team }] }
- { text: 给我订一张去北京的机票 }
- {
    after: [统计一下这个表格],
    text: 只看华北,
    files: [销售.csv],
    call: [data_stats, { table: 销售.csv, filter: 华北 }],
  }
