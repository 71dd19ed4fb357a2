const NOUN = '(?:csv|tsv|xls[xm]?|ods|jsonl?|excel|workbook|spreadsheet|sheet|table|export|file|data(?: ?set)?)s?';

/** For patterns: how a request refers to its tables, in words or by a file's name. */
export const TABLE = String.raw`(?:(?:(?:this|these|the|my|our|both)(?: two| attached)? )?${NOUN}(?: ${NOUN})?|\S.*?\.(?:csv|tsv|xls[xm]?|ods|jsonl?))\b`;
export const TABLE_CHINESE = '(?:这?[两几]?[个张份些])?(?:表格|表|数据|csv|excel)';
