"""Usage: offline_pom.py POM GROUP VERSION

Adds slotwise to a POM, and fits it to Debian's repository: each plugin and dependency gets Debian's
version, and those that Debian lacks, or that only tests need, are dropped.
"""

import sys
from pathlib import Path
from xml.etree import ElementTree

pom, group, version = sys.argv[1:]
project = ElementTree.fromstring(Path(pom).read_text("utf-8").replace(' xmlns="', ' data-namespace="', 1))
project.attrib.clear()


def debian_version(element):
    folder = element.findtext("groupId", "org.apache.maven.plugins").replace(".", "/")
    jars = Path("/usr/share/maven-repo", folder, element.findtext("artifactId")).glob("*/*.jar")
    return max((jar.parent.name for jar in jars), default=None, key=order)


def order(name):
    return [int(part) if part.isdigit() else -1 for part in name.split(".")]


plugins = project.find("build/plugins")
for parent in plugins, project.find("dependencies"):
    for element in list(parent):
        at_hand = debian_version(element)
        if at_hand is None or element.findtext("scope") == "test":
            parent.remove(element)
        else:
            element.find("version").text = at_hand
for unused in project.findall("profiles") + project.findall("dependencyManagement"):
    project.remove(unused)

plugins.append(
    ElementTree.fromstring(f"""
    <plugin>
      <groupId>{group}</groupId><artifactId>slotwise-maven-plugin</artifactId><version>{version}</version>
      <executions><execution><goals><goal>lint</goal><goal>rewrite</goal></goals></execution></executions>
    </plugin>""")
)
ElementTree.ElementTree(project).write(pom, "utf-8")
