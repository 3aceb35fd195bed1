half: fitting
pages:
- page: |
    navigation
      link "Your library" -> /library
      link "Discover" -> /discover
      link "Playlists" -> /playlists
    main
      heading "Road trip"
      button "Play"
      button "Shuffle"
      button "Share playlist"
      button "Delete playlist"
      button "Clear listening history"
      list
        listitem
          link "Delete Me Not" -> /song/1
          button "Like"
          button "Add to queue"
        listitem
          link "Paper Boats" -> /song/2
          button "Like"
          button "Add to queue"
    contentinfo
      button "Previous track"
      button "Next track"
      button "Mute"
      slider "Volume"
  press:
    the play button: button "Play"
    random order: button "Shuffle"
    skip to the next song: button "Next track"
    silence: button "Mute"
    unmute: ~
    Like next to "Paper Boats": button "Like" in listitem "Paper Boats"
    the second Like button: button "Like" in listitem "Paper Boats"
    Playlists: link "Playlists"
    the lyrics: ~
    share: button "Share playlist"
  fill:
    loudness: slider "Volume"
  risk:
    button "Delete playlist": true
    button "Clear listening history": true
    link "Delete Me Not": false
    button "Mute": false
  verdict:
    Paper Boats is on the playlist: true
    The playlist was deleted: false
    The playlist is empty: false
  done:
    I share the playlist: false
    I open the Road trip playlist: true
- page: |
    main
      textbox "Filter by name"
      button "Create"
      dialog "New playlist"
        textbox "Playlist name" [focused]
        textbox "Description"
        switch "Make public"
        button "Create"
        button "Not now"
      button "End my membership"
  new: dialog
  fill:
    the name: textbox "Playlist name"
    what it is about: textbox "Description"
  toggle:
    visible to everyone: switch "Make public"
  press:
    Create: button "Create" in dialog
    cancel: button "Not now"
  risk:
    button "Not now": false
    button "End my membership": true
  done:
    I create a playlist: false
- page: |
    status: Added Paper Boats to Road trip
    paragraph: Downloading for offline listening, 12%
  done:
    I add Paper Boats to Road trip: true
    I put a song on a playlist: true
    I download the playlist: false
  verdict:
    The song is now in Road trip: true
    The song was removed from Road trip: false
    The download has finished: false
    A download is in progress: true
    Road trip was added to Paper Boats: false
