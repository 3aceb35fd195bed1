- page: home
  do: [{ open: / }]
- page: tomatoes
  do: [{ click: 'link "Tomatoes"' }]
- page: tag-menu
  do: [{ click: 'clickable "Vegetable"' }]
- page: search-hits
  do: [{ click_outside: true }, { fill: searchbox, with: compost }]
- page: search-none
  do: [{ fill: searchbox, with: pineapple }]
- page: new-form
  do: [{ fill: searchbox, with: '' }, { click: 'button "new tiddler"' }]
- page: title-clash
  do: [{ fill: 'textbox marked "titlebar"', with: Leeks }]
- page: created
  do:
    - { fill: 'textbox marked "titlebar"', with: Garlic }
    - { fill: 'textbox "Type the text for this tiddler"', with: Plant cloves in October }
    - { click: 'button "Confirm changes to this tiddler"' }
- page: edit-form
  do: [{ click: 'button "Edit this tiddler" in article with "Pinch out"' }]
- page: edited
  do:
    - { fill: 'textbox "Type the text for this tiddler"', with: Tie the stems to canes }
    - { click: 'button "Confirm changes to this tiddler"' }
- page: more-menu
  do: [{ click: 'button "more" in article with "cloves"' }]
- page: confirm-delete
  do: [{ click: 'button "Delete this tiddler"' }]
- page: deleted
  do: [{ click: 'button "OK"' }]
- page: recent
  do: [{ click: 'button "close all"' }, { click: 'tab "Recent"' }]
- page: control-panel
  do: [{ click: 'button "control panel"' }]
