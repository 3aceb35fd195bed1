@shop
Feature: The shop
  Customers fill a cart, check out, and get in touch when they need help.

  Background:
    Given I open "/shop"

  Scenario: Adding to the cart
    When I click "Add to cart" for "Canvas tote"
    Then I should see "Added Canvas tote to your cart"
    And the "Total" should be "$20"

  Scenario: Changing a quantity
    Given I have added the "Enamel mug" to the cart
    When I set the "Quantity" to "3"
    And I click "Update"
    Then I should see "Cart updated"

  Scenario: Removing one of two products
    Given I have added the "Linen shirt" to the cart
    And I have followed "Keep shopping"
    And I have added the "Wool beanie" to the cart
    When I click "Remove" in the "Linen shirt" row
    Then the "Cart" table shows:
      | Product     | Amount |
      | Wool beanie | $25    |
    And the total is $25

  Scenario: Redeeming a coupon
    Given I have added the "Linen shirt" to the cart
    When I apply the coupon "SAVE10"
    Then I see "Coupon applied"

  Scenario Outline: The coupon <code> makes the total <total>
    Given I have added the "Canvas tote" to the cart
    When I fill in "Coupon code" with "<code>"
    And I press "Apply coupon"
    Then I should see "<message>"
    And the "Total" should be "<total>"

    Examples:
      | code    | message                  | total |
      | SAVE10  | Coupon applied           | $18   |
      | FREEBIE | That coupon is not valid | $20   |

  @smoke
  Scenario: Checking out in seven steps
    When I add the "Linen shirt" to the cart
    And I check out
    And I continue with these details:
      | Full name | Sam Rivera      |
      | Email     | sam@example.com |
    And I continue with this address:
      | Street   | 12 Mill Lane |
      | Town     | Bristol      |
      | Postcode | BS1 4QA      |
    And I choose "Express" and click "Continue"
    And I place the order
    Then the order is confirmed

  Scenario: The checkout refuses a malformed email address
    Given the customer has added the "Wool beanie" to the cart
    When he clicks "Check out"
    And he types "Noor Haddad" as the full name
    And he types "noor.example.com" as the email
    And he clicks "Continue"
    Then he should see "Enter a valid email address"
    And the "Full name" field should contain "Noor Haddad"

  Scenario: An express order keeps its discount
    When I follow "Express order"
    And I select "Large" from "Size"
    And I fill in "Promotion code" with "WELCOME10"
    And I click "Apply code"
    And I tick "Gift wrap"
    And I note the "Total" as the quoted total
    And I click "Save order"
    Then the "Saved total" equals the quoted total
    And the "Saved total" is "$108"

  Scenario: Sending a message
    When I follow "Contact"
    And I fill in the following:
      | Name  | Noor Haddad      |
      | Email | noor@example.com |
      | Topic | Sizing           |
    And I fill in "Message" with:
      """
      Does the linen shirt shrink in the wash?
      I am between two sizes.
      """
    And I click "Send message"
    Then I should see "Message sent"

  Scenario: Signing in
    When I sign in as "sam@example.com" with the password "tangerine-kite"
    Then I should see "Signed in as Sam Rivera"

  Scenario: A wrong password is refused
    When I follow "Sign in"
    And I fill in "Email" with "sam@example.com"
    And I fill in "Password" with "lemon-kite"
    And I click the "Sign in" button
    Then I should see "Wrong email or password"
    And I should not see "My account"

  @destructive
  Scenario: Deleting the account
    Given I have signed in as "sam@example.com" with the password "tangerine-kite"
    When I click "Delete account"
    And I confirm
    Then I should see "Your account has been deleted"
