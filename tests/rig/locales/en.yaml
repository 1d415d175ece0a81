# The builds of Hermes 0.21 and later that the tests use have no texts, and print a text's key in place of it.
# These are stand-ins for the ones whose content a test needs to see.
gateway:
  btw:
    answer: "Aside: {answer}"
  clarify:
    option_line: "{index}. {choice}"
  exec_approval:
    text_body: "May this run? {command} "
  goal:
    invalid: "Invalid goal: {error}"
  resume:
    list_item_numbered: "{index}: {title} {preview_part}"
    list_preview_suffix: "({preview})"
    resumed_many: "Back in {title}"
    resumed_no_count: "Back in {title}"
    resumed_one: "Back in {title}"
