"""The turns of phrase that the model-free extractor knows, in one module for each job.

Each is a regular expression, compiled by `sentence_analysis.pattern`, with these differences:

- White space is only layout. ``~`` stands for a space, so ``~*`` is any number of spaces.
- Case is ignored, except inside ``(?-i:...)``: ``(?-i:[A-Z])`` is a capital, as at the start of a name.
- A word's letters and digits are ASCII only, so an English word also ends where a Chinese character follows.
- Most are matched against `plain` text, which has simplified characters, and ``,:;?!`` in place of the wide marks.

The comment at each pattern has examples in double quotes. A test checks that the pattern is found in each.
"""
