"""The Markdown front end: reads a `.lesson.md` file into the node tree of the equivalent YAML lesson."""

from tallybook.blocks.registry import BLOCK_SYNONYMS, BLOCKS
from tallybook.course.front_matter import find_lesson_front_matter
from tallybook.diagnostics import ContentError, Diagnostics, format_suggestion, quote_code
from tallybook.documents.fences import Fence, split_fences
from tallybook.documents.nodes import Document, InvalidNode, MappingNode, Node, ScalarNode, SequenceNode
from tallybook.documents.yaml_tree import YamlScope, read_yaml
lazy from tallybook.blocks.containers.model import CALLOUT


def read_markdown_lesson(document: Document, diagnostics: Diagnostics) -> Node:
    front_matter, body_start = find_lesson_front_matter(document)
    scope = YamlScope(document.text)
    root = read_yaml(front_matter, diagnostics, scope)
    if not isinstance(root, MappingNode):
        raise ContentError("the front matter should be a mapping", "Write `key: value` on each line.", root)
    for key in root:
        if key == "body":
            raise ContentError("front matter has no `body`", "Write the lesson below the closing `---`.", key)
    if not (children := split_fences(document, body_start)):
        location = document.get_location(body_start - len("---"))
        raise ContentError("this lesson has no body", "Write it below the closing `---`.", location)
    body = _BlockTreeBuilder(scope, diagnostics).build_blocks(children)
    root[_create_key("body", body)] = body
    root.document = document
    return root


class _BlockTreeBuilder:
    def __init__(self, scope: YamlScope, diagnostics: Diagnostics) -> None:
        self._scope, self._diagnostics = scope, diagnostics

    def build_blocks(self, children: list[ScalarNode | Fence]) -> SequenceNode:
        blocks = [self._build_block(child) if isinstance(child, Fence) else child for child in children]
        return _copy_span(blocks[0], SequenceNode(blocks))

    def _build_block(self, fence: Fence) -> Node:
        kind, argument, content = fence
        with self._diagnostics.collect_errors(kind):
            if kind not in BLOCKS:
                hint = format_suggestion(kind, BLOCKS, synonyms=BLOCK_SYNONYMS)
                raise ContentError(f"there is no block called {quote_code(kind)}", f"{hint} For code, omit the braces.")
            if isinstance(content, list):
                value = self._build_container(kind, argument, content)
            else:
                value = self._build_options(kind, argument, content)
            return _copy_span(kind, MappingNode({kind: value}))
        return _copy_span(kind, InvalidNode())

    def _build_container(self, kind: ScalarNode, title: ScalarNode, children: list[ScalarNode | Fence]) -> Node:
        if kind != "details" and BLOCKS[kind].get_validator() is not CALLOUT:
            hint = f"Open it with ```{{{kind}}} and close it with ```."
            raise ContentError(f"`{kind}` takes YAML, and a colon fence holds Markdown", hint)
        if not children:
            raise ContentError("this block is empty", "Fill it in or remove it.")
        body = self.build_blocks(children)
        if kind != "details" and not title:
            return body
        if not title:
            raise ContentError("`details` needs a title", "Write it on this line, after `{details}`.")
        return _copy_span(kind, MappingNode({_create_key("title", title): title, _create_key("body", body): body}))

    def _build_options(self, kind: ScalarNode, argument: ScalarNode, source: ScalarNode) -> Node:
        options = self._read_fragment(source) if source.strip() else MappingNode()
        if isinstance(options, MappingNode):
            options = options or _copy_span(kind, options)
        if not argument or isinstance(options, InvalidNode):
            return options
        if not isinstance(options, MappingNode):
            raise ContentError("a block's options should be a mapping", "Write `key: value` on each line.", options)
        if "of" in options:
            raise ContentError("`of` is also given inside this fence", "Keep just one.", argument)
        subject = self._read_fragment(argument) if argument[0] in "[{'\"" else argument
        if not options:
            return subject
        options[_create_key("of", argument)] = subject
        return options

    def _read_fragment(self, source: ScalarNode) -> Node:
        """Parse `source` as YAML, with the lines and columns that it has in its file."""
        location = source.location
        fragment = Document(location.path, " " * (location.column - 1) + source, location.line - 1)
        return read_yaml(fragment, self._diagnostics, self._scope)


def _create_key(name: str, origin: Node) -> ScalarNode:
    return ScalarNode.from_source(name, origin.document, origin.start, origin.end, "file")


def _copy_span[N: Node](origin: Node, node: N) -> N:
    node.document, node.start, node.end = origin.document, origin.start, origin.end
    return node
