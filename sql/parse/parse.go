// Package parse turns SQL text into PostgreSQL's raw parse trees, and prints them back.
//
// It guards PostgreSQL's own parser, which runs in C: no text can overflow its
// stack, and no tree leaves here too deep to recurse over. Printed text parses
// to the tree that it came from.
// Greenplum's clauses and the analyst's SQL are lifted out and blanked, so every
// location in a tree is a byte offset in the text as the client sent it.
//
// This package is part of the engine's inside and has no stable API.
package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Statement is one statement of a script. Nothing changes it once it is parsed.
type Statement struct {
	Node *pg.Node
	// Source is the whole script, which the tree's locations point into.
	Source     string
	Start, End int
	Clauses
	// Warning, if set, is for the client that sent the statement.
	Warning *pgerr.Error
}

// Text returns the statement's own part of the script.
func (s *Statement) Text() string { return strings.TrimSpace(s.Source[s.Start:s.End]) }

// Script parses statements separated by semicolons.
func Script(sql string) ([]*Statement, error) {
	if err := types.CheckUTF8([]byte(sql)); err != nil {
		return nil, err
	}
	tree, clauses, err := parseWithClauses(sql)
	if err != nil {
		return nil, err
	}
	statements := make([]*Statement, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		s := &Statement{Node: raw.Stmt, Source: sql, Start: int(raw.StmtLocation), End: len(sql)}
		if raw.StmtLen > 0 {
			s.End = s.Start + int(raw.StmtLen)
		}
		for at, lifted := range clauses {
			if s.Start <= int(at) && int(at) < s.End {
				s.Clauses = lifted
			}
		}
		if s.CopiesJSON {
			restoreFormatJSON(s.Node.GetCopyStmt())
		}
		if options := s.CopyOptions; options != nil {
			s.Node.GetCopyStmt().Options = append(s.Node.GetCopyStmt().Options, options.Items...)
		}
		if s.External != nil {
			s.Node = s.External.foreignTable(s.Node)
		}
		s.Warning = resolveAsOfAliases(s)
		statements[i] = s
	}
	return statements, nil
}

// parseWithClauses also returns Greenplum's clauses, by where their statement starts. Each of
// them is a syntax error to PostgreSQL, so a script without them never pays for the search.
func parseWithClauses(sql string) (*pg.ParseResult, map[int32]Clauses, error) {
	tree, err := parseTree(sql)
	if err == nil && !addsPartition(tree) || pgerr.Is(err, pgerr.StatementTooComplex) {
		return tree, nil, err
	}
	standard, clauses, err := liftClauses(sql)
	if err != nil {
		return nil, nil, err
	}
	standard, whens, err := liftDistinctWhens(standard)
	if err != nil {
		return nil, nil, err
	}
	if tree, err = parseAnalystSQL(standard); err != nil {
		return nil, nil, err
	}
	return tree, clauses, restoreDistinctWhens(tree, whens)
}

// One parses text that must hold exactly one statement.
func One(sql string) (*Statement, error) {
	statements, err := Script(sql)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, pgerr.New(pgerr.SyntaxError, "expected one statement, found %d", len(statements))
	}
	return statements[0], nil
}

func parseTree(sql string) (*pg.ParseResult, error) {
	encoded, err := parseBounded(sql)
	if err != nil {
		return nil, grammarError(sql, err)
	}
	tree := &pg.ParseResult{}
	if err := (proto.UnmarshalOptions{RecursionLimit: 2 * maxDepth}).Unmarshal(encoded, tree); err != nil {
		return nil, pgerr.Internal("could not decode parse tree: %w", err)
	}
	return tree, nil
}

// The scanner names punctuation by its code.
const (
	openParen    = pg.Token_ASCII_40
	closeParen   = pg.Token_ASCII_41
	comma        = pg.Token_ASCII_44
	period       = pg.Token_ASCII_46
	semicolon    = pg.Token_ASCII_59
	openBracket  = pg.Token_ASCII_91
	closeBracket = pg.Token_ASCII_93
)

// Tokens returns those of a text, without its comments.
func Tokens(sql string) ([]*pg.ScanToken, error) {
	result, err := pg.Scan(sql)
	if err != nil {
		return nil, grammarError(sql, err)
	}
	tokens := result.Tokens[:0]
	for _, t := range result.Tokens {
		if t.Token != pg.Token_SQL_COMMENT && t.Token != pg.Token_C_COMMENT {
			tokens = append(tokens, t)
		}
	}
	return tokens, nil
}
