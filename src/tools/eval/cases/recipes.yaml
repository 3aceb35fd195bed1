half: testing
pages:
- page: |
    banner
      searchbox "Search recipes"
      link "Log in" -> /login
      link "Sign up" -> /join
    main
      heading "Lentil soup"
      paragraph: Serves 4. Ready in 35 minutes. Contains no meat or dairy.
      button "Add to favourites"
      button "Print recipe"
      button "More servings"
      button "Fewer servings"
      link "Remove stains from a pan, in five steps" -> /tips/5
      list "Ingredients"
        listitem: Red lentils
          checkbox
        listitem: Carrots
          checkbox
  press:
    sign in: link "Log in"
    register: link "Sign up"
    log out: ~
    bookmark it: button "Add to favourites"
    Print: button "Print recipe"
    less servings: button "Fewer servings"
    the video: ~
  fill:
    the search box: searchbox "Search recipes"
  toggle:
    the "Carrots" checkbox: checkbox in listitem "Carrots"
    the "Onions" checkbox: ~
  risk:
    link "Remove stains from a pan, in five steps": false
    button "Fewer servings": false
  verdict:
    The soup is vegetarian: true
    It takes under an hour: true
    The soup has meat in it: false
    The recipe is among my favourites: false
  done:
    I open the lentil soup recipe: true
    I print the recipe: false
- page: |
    main
      form "Recipe"
        textbox "Dish name" = "Flatbread"
        spinbutton "Preparation time"
        spinbutton "Cooking time"
        textbox/textarea "Method"
        combobox/select "Cuisine" = "Any|Thai"
        button "Publish"
        button "Preview"
        button "Throw this draft away"
      button "Delete my cookbook"
      button "Remove photo"
    contentinfo
      form
        textbox "Name"
        button "Subscribe"
  after: textbox "Dish name"
  fill:
    prep time: spinbutton "Preparation time"
    the time: ~
    the instructions: textbox "Method"
  choose:
    the kind of food: combobox "Cuisine"
  press:
    post the recipe: button "Publish"
    unsubscribe: ~
  risk:
    button "Throw this draft away": true
    button "Delete my cookbook": true
    button "Remove photo": true
    button "Preview": false
  done:
    I publish the recipe: false
- page: |
    status: Thanks! Your review is awaiting moderation and is not visible yet.
  done:
    I submit a review: true
    I leave a review: true
    I delete my review: false
  verdict:
    The review was received: true
    The review is published: false
    A moderator has to look at the review: true
    The review was rejected: false
