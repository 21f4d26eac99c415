"""From data to samples, which reduce their rows to summaries when asked.

One pass cleans the rows, puts them in a store in chunks and profiles them. Once the profile has
given the task, each summary is a further pass over the chunks, made when it is first needed. Data
in memory are the case of one chunk.
"""
