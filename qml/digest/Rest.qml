pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// The notifications that found no room in a digest.
Column {
  id: root

  Query {
    id: rest

    method: "digest.rest"
    params: ({ id: Place.digest })
    topics: ["digest"]
  }

  Words {
    text: Look.sentence(rest.error || (rest.result?.length === 0 ? "their text is no longer kept" : ""))
    color: Look.dim
  }

  Repeater {
    model: rest.error ? null : rest.result

    Cited { onClicked: Place.visit(modelData.open) }
  }
}
