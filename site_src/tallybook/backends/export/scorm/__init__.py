"""Wraps a built site as a SCORM 1.2 package with one SCO.

A launcher page holds the LMS session and shows the site in a frame, so the session survives navigation.
"""

import base64
import hashlib
import json
from collections.abc import Container, Mapping, Sequence
from importlib.resources import files as get_package_files
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote as url_quote
from xml.etree.ElementTree import Element

from markupsafe import Markup

from tallybook import limits
from tallybook.backends.export.xml_tree import MANIFEST_NAME, append_element, serialize_xml
from tallybook.course.content_directory import hash_bytes
from tallybook.course.discovery import SiteSettings
from tallybook.course.filenames import get_stem
from tallybook.diagnostics import ContentError, quote_code

_LAUNCHER_PATH = "tallybook-scorm/launcher"
_SITE_SCRIPT_PATH = "assets/site.js"
_KEY_LENGTH = 5
"""Equals KEY_LENGTH in launcher.js."""
_MAX_TITLE_LENGTH = 200


class ScormLesson(NamedTuple):
    url_path: str
    task_ids: Sequence[str]
    quiz_ids: Sequence[str]
    """The subset of `task_ids` that counts towards the score."""
    aliases: Sequence[str]


def build_package(
    settings: SiteSettings, site_files: Mapping[str, bytes | Path], lessons: Sequence[ScormLesson]
) -> dict[str, bytes | Path]:
    """Return `site_files` with the launcher and the manifest."""
    launcher = Markup(_read_resource("launcher.html").decode()).format(
        language=settings.language, title=settings.title, course=_serialize_course(lessons, site_files)
    )
    added = {f"{_LAUNCHER_PATH}.{suffix}": _read_resource(f"launcher.{suffix}") for suffix in ("css", "js")}
    added[f"{_LAUNCHER_PATH}.html"] = launcher.encode()
    added[MANIFEST_NAME] = serialize_xml(_build_manifest(settings.title, sorted([*site_files, *added])))
    if conflicts := sorted(url_path for url_path in site_files if url_path.lower() in added):
        raise ContentError(f"the site publishes {quote_code(conflicts[0])}, which SCORM reserves", "Rename that file.")
    site_script = site_files[_SITE_SCRIPT_PATH]
    assert isinstance(site_script, bytes)
    return {**site_files, **added, _SITE_SCRIPT_PATH: _read_resource("storage.js") + site_script}


def _read_resource(name: str) -> bytes:
    return get_package_files(__name__).joinpath(name).read_text().encode()  # text mode normalizes line endings


def _serialize_course(lessons: Sequence[ScormLesson], url_paths: Container[str]) -> str:
    """Return the JSON that launcher.js reads. Keys are digests, so that progress survives reordering."""
    used_keys: set[str] = set()

    def allocate_key(text: str) -> str:
        key = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode()[:_KEY_LENGTH]
        if key in used_keys:
            return allocate_key(f"{text}+")
        used_keys.add(key)
        return key

    records, task_count = list[dict[str, object]](), 0
    for url_path, task_ids, quiz_ids, aliases in lessons:
        names = [get_stem(url_path), *aliases]  # the first key is written; all are read
        tasks = [
            {
                "id": task_id,
                "keys": [allocate_key(f"{name} {task_id}") for name in names],
                "isQuiz": task_id in quiz_ids,
            }
            for task_id in task_ids or ["read"]  # a lesson without exercises has one checkbox
        ]
        task_count += len(tasks)
        records.append({"path": url_path, "url": url_quote(url_path), "key": allocate_key(url_path), "tasks": tasks})
    if task_count > limits.MAX_SCORM_TASKS:
        message = f"the course has {task_count:,} tasks, and a SCORM record holds at most {limits.MAX_SCORM_TASKS:,}"
        raise ContentError(message, "Split it into several courses.")
    digest = allocate_key(json.dumps(records))  # without the variant counts, whose change must not discard progress
    for record, lesson in zip(records, lessons, strict=True):
        directory = lesson.url_path.removesuffix(".html")
        record["variants"] = next(number for number in count(1) if f"{directory}/{number + 1}.html" not in url_paths)
    return json.dumps({"lessons": records, "digest": digest}, separators=(",", ":"))


def _build_manifest(title: str, url_paths: Sequence[str]) -> Element:
    namespaces = {
        "xmlns": "http://www.imsproject.org/xsd/imscp_rootv1p1p2",
        "xmlns:adlcp": "http://www.adlnet.org/xsd/adlcp_rootv1p2",
    }
    manifest = Element("manifest", namespaces, identifier=f"tallybook-{hash_bytes(title.encode())[:16]}")
    metadata = append_element(manifest, "metadata")
    append_element(metadata, "schema", "ADL SCORM")
    append_element(metadata, "schemaversion", "1.2")
    organizations = append_element(manifest, "organizations", default="course")
    organization = append_element(organizations, "organization", identifier="course")
    append_element(organization, "title", title[:_MAX_TITLE_LENGTH])
    item = append_element(organization, "item", identifier="lessons", identifierref="site")
    append_element(item, "title", title[:_MAX_TITLE_LENGTH])
    resource = append_element(
        manifest, "resources/resource", identifier="site", type="webcontent", href=f"{_LAUNCHER_PATH}.html"
    )
    resource.set("adlcp:scormtype", "sco")
    for url_path in url_paths:
        append_element(resource, "file", href=url_quote(url_path))
    return manifest
