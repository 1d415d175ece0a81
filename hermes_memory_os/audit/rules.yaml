# `rule` is an ast-grep rule: https://ast-grep.github.io/reference/rule.html
- id: swallowed-exception
  languages: [python]
  rule:
    any:
      - kind: except_clause
        regex: '^except\s*(:|[^:]*\b(Base)?Exception\b[^:]*:)'
        has:
          kind: block
          not:
            has:
              regex: '^\S'
              not:
                any:
                  - kind: comment
                  - regex: '^(pass|continue|break|\.\.\.|return( None)?)$'
      - kind: call
        regex: '^(contextlib\.)?suppress\([^)]*\b(Base)?Exception\b'

- id: empty-catch
  languages: [javascript, typescript, tsx]
  rule:
    kind: statement_block
    regex: '^\{\s*(//.*\s*|/\*(?s:.*?)\*/\s*)*\}$'
    inside:
      any:
        - kind: catch_clause
        - inside:
            kind: arguments
            follows: {regex: '\.catch$'}

- id: home-path
  languages: [python]
  rule:
    kind: string_content
    regex: &home '(^|[\s=:"''])(file://)?(/(home|Users)/[\w.-]+|/root/|[A-Za-z]:[\\/]+Users[\\/]+\w)'
- id: home-path
  languages: [javascript, typescript, tsx]
  rule:
    any: [{kind: string}, {kind: template_string}]
    regex: *home
- id: home-path
  languages: [bash]
  rule:
    any: [{kind: word}, {kind: string_content}, {kind: raw_string}]
    regex: *home

# A Telegram supergroup or a Weixin room anywhere, and any long number that is given a chat id's name.
- id: chat-id
  languages: [python]
  rule:
    any:
      - any: [{kind: string_content}, {kind: unary_operator}]
        regex: &room '(^|[^\w-])-100\d{10}\b|\d{6,}@chatroom'
      - any: [{kind: assignment}, {kind: keyword_argument}, {kind: pair}]
        regex: &named '(?i)^["'']?[\w.]*chat_?id["'']?\s*(:\s*\w+\s*)?[:=]\s*["'']?-?\d{6,}["'']?$'
- id: chat-id
  languages: [javascript, typescript, tsx]
  rule:
    any:
      - any: [{kind: string_fragment}, {kind: unary_expression}]
        regex: *room
      - any: [{kind: variable_declarator}, {kind: assignment_expression}, {kind: pair}]
        regex: *named
- id: chat-id
  languages: [bash]
  rule:
    any:
      - any: [{kind: word}, {kind: number}, {kind: string_content}, {kind: raw_string}]
        regex: *room
      - kind: variable_assignment
        regex: *named
