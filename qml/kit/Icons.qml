pragma Singleton

import QtQuick

// Nerd Font glyphs, all from Material Design Icons 6 or earlier.
QtObject {
  readonly property string app: "󰀻"
  readonly property string approval: "󰻍"
  readonly property string back: "󰁍"
  readonly property string bolt: "󱐋"
  readonly property string check: "󰄬"
  readonly property string close: "󰅖"
  readonly property string copy: "󰆏"
  readonly property string digest: "󰧭"
  readonly property string dot: "󰧟"
  readonly property string down: "󰁅"
  readonly property string download: "󰇚"
  readonly property string edit: "󰲶"
  readonly property string expand: "󰅀"
  readonly property string fault: "󰗖"
  readonly property string forward: "󰅂"
  readonly property string history: "󰋚"
  readonly property string image: "󰥶"
  readonly property string keyboard: "󰥻"
  readonly property string memory: "󰧑"
  readonly property string minus: "󰍴"
  readonly property string otomo: "󰙴"
  readonly property string plus: "󰐕"
  readonly property string refused: "󰜺"
  readonly property string remove: "󰩺"
  readonly property string retry: "󰑐"
  readonly property string search: "󰍉"
  readonly property string stop: "󰓛"
  readonly property string terminal: "󰞷"
  readonly property string theme: "󰸌"
  readonly property string undo: "󰕍"
  readonly property string up: "󰁝"
  readonly property string window: "󱂬"
}
