"""Read the header and the cells of a file in any format.

The ways in are `tables.read_table` for training, `batches.read_batches` for prediction, and `chunks` for a
training table that is too large for memory. Each format has a module: `delimited`, `parquet`, `workbook` and
`arff`.
"""
