// tree-sitter-bash, less its words. The guard parses an outline in which every simple command and word is the letter x,
// so only the rules for lists and compound commands are kept. That makes the parser a fraction of the size, and quick to load.
const bash = require('./bash-grammar.js');

const statement = ($) => choice($.command, $.subshell, $.compound_statement, $.if_statement, $.while_statement, $.for_statement, $.case_statement);

module.exports = grammar(bash, {
  name: 'bash',
  externals: () => [],
  extras: () => [' '],
  conflicts: () => [],
  inline: () => [],
  supertypes: () => [],
  rules: {
    _statement: ($) => choice($._statement_not_pipeline, $.pipeline, $.list),
    _statement_not_pipeline: statement,
    compound_statement: ($) => seq('{', $._terminated_statement, '}'),
    case_item: ($) => seq($.word, ')', optional($._statements), ';;'),
    case_statement: ($) => seq('case', $.word, 'in', repeat($.case_item), 'esac'),
    command: ($) => $.word,
    _literal: ($) => $.word,
    _simple_variable_name: ($) => $.word,
    _terminator: () => choice(';', '&'),
    word: () => /[a-z]+/,
  },
});
