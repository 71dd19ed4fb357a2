# Model-labelled. `call` is the one right call, with every argument that is not a default. Without it, no single call is right.
# `after` holds the earlier requests of the thread, and the files go with the first of them.
- { text: chart revenue by region, files: [sales.csv], call: [data_chart, { table: sales.csv, y: revenue, x: region }] }
- {
    text: "Could you plot units by product, please?",
    files: [sales.csv],
    call: [data_chart, { table: sales.csv, y: units, x: product }],
  }
- {
    text: pie chart of revenue by quarter for North,
    files: [sales.csv],
    call: [data_chart, { table: sales.csv, type: pie, y: revenue, x: quarter, filter: North }],
  }
- { text: chart revenue by product in euros, files: [sales.csv] }
- { text: chart units by region and send it to the sales channel, files: [sales.csv] }
- {
    text: "don't chart revenue by region, just count the rows",
    files: [sales.csv],
    call: [data_stats, { table: sales.csv }],
  }
- { text: graph revenue by month on a log scale, files: [sales.csv] }
- { text: summarise this csv, files: [sales.csv], call: [data_stats, { table: sales.csv }] }
- { text: summarise only the second half of this csv, files: [sales.csv] }
- { text: median units in the West, files: [sales.csv], call: [data_stats, { table: sales.csv, filter: West }] }
- { text: convert this csv to xlsx, files: [sales.csv], call: [data_clean, { table: sales.csv, format: xlsx }] }
- { text: clean this csv and sort it by date, files: [sales.csv] }
- { text: merge these csv files, files: [sales.csv, more.csv], call: [data_merge, { tables: [sales.csv, more.csv] }] }
- { text: merge these csv files but leave out Q1, files: [sales.csv, more.csv] }
- {
    text: "run select count(*) from sales",
    files: [sales.csv],
    call: [data_query, { tables: [sales.csv], sql: "select count(*) from sales" }],
  }
- { text: which region grew fastest?, files: [sales.csv] }
- {
    text: resize these to 300 wide as png,
    files: [hills.jpg, sunset.jpg],
    call: [image_batch_process, { images: [hills.jpg, sunset.jpg], width: 300, format: png }],
  }
- { text: resize this to 300 wide and make it black and white, files: [hills.jpg] }
- { text: shrink this photo by half, files: [hills.jpg] }
- { text: flip this picture, files: [hills.jpg] }
- {
    text: read pages 1 to 2 of this pdf,
    files: [handbook.pdf],
    call: [pdf_extract, { pdf: handbook.pdf, first_page: 1, last_page: 2 }],
  }
- { text: extract the text of this pdf except page 2, files: [handbook.pdf] }
- { text: read the last page of this pdf, files: [handbook.pdf] }
- { text: zip these files, files: [sales.csv, notes.md], call: [compress_folder, { files: [sales.csv, notes.md] }] }
- { text: zip these with a password, files: [sales.csv, notes.md] }
- { text: parse these notes, files: [notes.md], call: [text_parse, { notes: notes.md }] }
- { text: list the stored files, call: [file_list, {}] }
- { text: list the files older than a week }
- {
    text: 'write "ship on Friday" to plans/next.txt',
    call: [file_write, { text: ship on Friday, path: plans/next.txt }],
  }
- { text: search the knowledge base for parental leave and email it to HR }
- { text: book a table for four at eight }
- {
    after: [chart revenue by region],
    text: as a line chart,
    files: [sales.csv],
    call: [data_chart, { table: sales.csv, y: revenue, x: region, type: line }],
  }
- { after: [chart revenue by region], text: same for last year, files: [sales.csv] }
- { text: 按地区画出收入图表, files: [销售.csv], call: [data_chart, { table: 销售.csv, x: 地区, y: 收入 }] }
- { text: 画出各产品的销量饼图, files: [销售.csv], call: [data_chart, { table: 销售.csv, x: 产品, y: 销量, type: 饼 }] }
- { text: 按地区画出收入图表，只要第三季度, files: [销售.csv] }
- { text: 统计一下这个表格, files: [销售.csv], call: [data_stats, { table: 销售.csv }] }
- { text: 分析一下华东的数据, files: [销售.csv], call: [data_stats, { table: 销售.csv, filter: 华东 }] }
- { text: 把这个表格转成 xlsx, files: [销售.csv], call: [data_clean, { table: 销售.csv, format: xlsx }] }
- { text: 清洗这份数据，然后发给财务, files: [销售.csv] }
- { text: 合并这两个表格, files: [sales.csv, more.csv], call: [data_merge, { tables: [sales.csv, more.csv] }] }
- {
    text: 把这张图片缩小到宽度 200,
    files: [hills.jpg],
    call: [image_batch_process, { images: [hills.jpg], width: 200 }],
  }
- { text: 把这张照片缩小并加上水印, files: [hills.jpg] }
- { text: 提取这个 PDF 的文字, files: [handbook.pdf], call: [pdf_extract, { pdf: handbook.pdf }] }
- { text: 提取 PDF 第 1 页和第 3 页的文字, files: [handbook.pdf] }
- {
    text: 把这些文件打包成 zip,
    files: [sales.csv, notes.md],
    call: [compress_folder, { files: [sales.csv, notes.md] }],
  }
- { text: 把会议纪要整理后翻译成英文, files: [notes.md] }
- { text: 昨天上传了哪些文件 }
- { text: 明天上海天气怎么样 }
- {
    after: [按地区画出收入图表],
    text: 换成饼图,
    files: [销售.csv],
    call: [data_chart, { table: 销售.csv, x: 地区, y: 收入, type: 饼 }],
  }
