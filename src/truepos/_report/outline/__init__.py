"""What a report says, as blocks that the text and Markdown writers both lay out."""
