import ast
import tokenize


def reformat(source):
    """The same program with wider spacing and no comments."""
    text = source.data.decode()
    lines = [line.decode() + "\n" for line in source.data.splitlines()]
    written = lines[:1] if text.startswith("#!") else []
    words, depth, opened = [], 0, []
    for token in source.tokens:
        name = tokenize.tok_name[token.type]
        # Since Python 3.12 an f-string comes in pieces, and the spaces inside it can count.
        if name.endswith("STRING_START"):
            opened.append(token.start)
        elif name.endswith("STRING_END"):
            (first, start), (last, end) = opened.pop(), token.end
            if not opened:
                words.append("".join([*lines[first - 1 : last - 1], lines[last - 1][:end]])[start:])
        elif opened:
            continue
        elif name in ("INDENT", "DEDENT"):
            depth += 1 if name == "INDENT" else -1
        elif name == "NEWLINE":
            written.append("   " * depth + "  ".join(words) + "\n\n")
            words = []
        elif name not in ("COMMENT", "NL", "ENCODING", "ENDMARKER"):
            words.append(token.string)
    result = "".join(written)
    try:
        return result if ast.dump(ast.parse(result)) == ast.dump(source.tree) else text
    except SyntaxError:
        return text
