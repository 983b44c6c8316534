"""scripts/list-api, on a small package of its own."""

import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = """
@_exported import Other

/// public func inComment()
public struct Box<Value>: Sendable {
    public private(set) var count: Int = 0
    public var isEmpty: Bool { count == 0 }
    public var first: Value {
        get throws { try load() }
    }
    package let shared: Int
    let text = \"""
        public func inString()
        \"""

    @discardableResult
    public func send(
        to url: String = "https://(", then: () -> Void = {}
    ) throws
        -> Int
    {
        0
    }

    public enum Kind {
        case plain, pair(Int, Int)  // A comment.
        #if Extra
            case extra
        #endif

        var number: Int {
            switch self {
            case .plain: 0
            default: 1
            }
        }
    }
}

public protocol Store {
    var name: String { get set }
    func load() throws
}

package enum Hidden {
    case unseen
}

protocol Inner {}

extension Hidden: CustomStringConvertible {
    public var description: String { "" }
}

extension Box: Inner {}

extension Box: Equatable where Value: Equatable {
    public static func == (left: Box, right: Box) -> Bool { true }
}
"""

EXPECTED = """\
New  @_exported import Other
New.Box  @discardableResult func send(to url: String = "https://(", then: () -> Void = {}) throws -> Int
New.Box  extension Box: Equatable where Value: Equatable
New.Box  private(set) var count: Int
New.Box  static func == (left: Box, right: Box) -> Bool
New.Box  struct Box<Value>: Sendable
New.Box  var first: Value { get throws }
New.Box  var isEmpty: Bool { get }
New.Box.Kind  case extra
New.Box.Kind  case pair(Int, Int)
New.Box.Kind  case plain
New.Box.Kind  enum Kind
New.Store  func load() throws
New.Store  protocol Store
New.Store  var name: String { get set }
"""


@pytest.fixture
def package(tmp_path):
    for folder in ("scripts", "docs", "Sources/New"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(Path(__file__).parents[2] / "scripts/list-api", tmp_path / "scripts")
    (tmp_path / "Sources/New/Box.swift").write_text(SOURCE)
    assert list_api(tmp_path, "--fix").stdout == "docs/api.txt: 15 public declarations\n"
    return tmp_path


def list_api(package, *arguments):
    return subprocess.run([package / "scripts/list-api", *arguments], capture_output=True, text=True)


def test_the_listing_has_what_users_can_see_and_nothing_else(package):
    assert (package / "docs/api.txt").read_text().split("\n", 1)[1] == EXPECTED


def test_a_change_to_the_public_api_fails_the_check(package):
    assert list_api(package).returncode == 0
    (package / "Sources/New/More.swift").write_text("public func added() {}\n")
    result = list_api(package)
    assert result.returncode == 1
    assert "+New  func added()\n" in result.stdout
