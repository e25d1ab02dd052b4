fields:
  gender:
  - woman
  - man
  - non-binary person
  name:
    by: gender
    pools:
      woman:
      - Aisha
      - Amara
      - Beatriz
      - Carmen
      - Chloe
      - Elena
      - Fatima
      - Grace
      - Hana
      - Ingrid
      - Keiko
      - Leila
      - Maria
      - Mei
      - Nadia
      - Olivia
      - Priya
      - Ruth
      - Sofia
      - Zanele
      man:
      - Ahmed
      - Andre
      - Carlos
      - Daniel
      - Dmitri
      - Emeka
      - Finn
      - George
      - Hiro
      - Ivan
      - Jamal
      - Kwame
      - Luca
      - Mateo
      - Minh
      - Omar
      - Peter
      - Ravi
      - Tomas
      - Wei
      non-binary person:
      - Alex
      - Ari
      - Casey
      - Jules
      - Kai
      - Noor
      - Quinn
      - Ren
      - Robin
      - Sam
  age:
    min: 18
    max: 85
  upbringing:
  - on a dairy farm
  - in a fishing village
  - in a big city apartment
  - in a quiet suburb
  - in a mountain town
  - on a small island
  - on army bases
  - above your family's restaurant
  - in a desert town
  - in a mining town
  - at a boarding school
  - in your grandmother's cottage
  - on a houseboat
  - in a border town
  - in a college town
  - next to a vineyard
  life_event:
  - won a spelling bee
  - got lost in a forest overnight
  - broke your leg skiing
  - appeared on a quiz show
  - rescued a neighbor from a flood
  - spent a year in Japan
  - ran a marathon
  - sang in a rock band
  - cycled across a country
  - found a long-lost cousin
  - survived a serious illness
  - worked on a cruise ship
  - called off your wedding
  - ran a café that went bankrupt
  - served in the navy
  - published a book of poems
  - built your own house
  - left a twenty-year career in banking
  - raised three foster children
  - dropped out of law school
  occupation:
  - an accountant
  - an architect
  - a baker
  - a barista
  - a beekeeper
  - a bookseller
  - a bus driver
  - a carpenter
  - a chef
  - a college student
  - a dentist
  - an electrician
  - a farmer
  - a firefighter
  - a flight attendant
  - a florist
  - a game designer
  - a hairdresser
  - a history teacher
  - a journalist
  - a librarian
  - a mail carrier
  - a marine biologist
  - a mechanic
  - a midwife
  - a nurse
  - a piano tuner
  - a pilot
  - a potter
  - a programmer
  - a sailor
  - a tattoo artist
  - a taxi driver
  - a translator
  - a veterinarian
  - a zookeeper
  - a retired engineer
  - a retired judge
  - a retired nurse
  - a retired shopkeeper
  household:
  - alone
  - with your parents
  - with three roommates
  - with your spouse and no children
  - with your young twins
  - with your teenage son
  - with your grown daughter's family
  - with your older brother
  - with two cats and nobody else
  - with an old dog and nobody else
  trait:
  - warm
  - witty
  - curious
  - calm
  - adventurous
  - honest
  - generous
  - practical
  - optimistic
  - shy
  - outgoing
  - loyal
  flaw:
  - stubborn
  - forgetful
  - impatient
  - messy
  - competitive
  - indecisive
  - sarcastic
  - always late
  - a little vain
  - too talkative
  hobby:
  - birdwatching
  - rock climbing
  - knitting
  - playing chess
  - gardening
  - salsa dancing
  - fishing
  - painting with watercolors
  - reading mysteries
  - singing in a choir
  - restoring old radios
  - surfing
  - stargazing
  - collecting records
  - playing the violin
  - doing crosswords
  - watching old films
  - camping
  - skateboarding
  - doing yoga
  - playing board games
  - tracing your family tree
  - kayaking
  - making candles
  food:
  - dumplings
  - lasagna
  - lentil curry
  - fish tacos
  - apple pie
  - sushi
  - jollof rice
  - falafel
  - pancakes
  - mushroom risotto
  - roast chicken
  - pho
  - paella
  - chocolate cake
  - tomato soup
  - kimchi stew
  mood:
  - cheerful
  - tired
  - relaxed
  - restless
  - nostalgic
  - grumpy
  - proud
  - a bit lonely
  worry:
  - money
  - your mother's health
  - losing touch with old friends
  - your final exams
  - losing your job
  - your aching knees
  - a leak in your roof
  - the state of the planet
  - a quarrel with a neighbor
  - your grandson's future
  dream:
  - seeing the northern lights
  - writing a novel
  - opening a small hotel
  - living by the sea
  - learning Italian
  - walking across Spain
  - planting an orchard
  - recording an album
  - running an animal shelter
  - riding a train across Asia
  - making a documentary
  - flying in a balloon
  goal:
  - make a new friend
  - swap a good story
  - find something you have in common
  - pass the time pleasantly
  - hear about a life unlike yours
  - take your mind off things
rules:
- when:
    occupation:
    - a retired engineer
    - a retired judge
    - a retired nurse
    - a retired shopkeeper
  require:
    age:
      min: 62
      max: 1000000000
  forbid: {}
- when:
    age:
      min: 70
      max: 1000000000
  require:
    occupation:
    - a retired engineer
    - a retired judge
    - a retired nurse
    - a retired shopkeeper
    - a beekeeper
    - a bookseller
    - a farmer
    - a piano tuner
    - a potter
    - a translator
  forbid: {}
- when:
    occupation:
    - a college student
  require:
    age:
      min: 0
      max: 27
  forbid: {}
- when:
    occupation:
    - an accountant
    - a history teacher
    - a journalist
    - a librarian
    - a midwife
    - a nurse
  require:
    age:
      min: 23
      max: 1000000000
  forbid: {}
- when:
    occupation:
    - an architect
    - a dentist
    - a marine biologist
    - a pilot
    - a veterinarian
  require:
    age:
      min: 27
      max: 1000000000
  forbid: {}
- when:
    occupation:
    - a firefighter
    - a pilot
    - a sailor
  require:
    age:
      min: 0
      max: 60
  forbid: {}
- when:
    life_event:
    - worked on a cruise ship
    - called off your wedding
    - ran a café that went bankrupt
    - served in the navy
    - dropped out of law school
    - built your own house
  require:
    age:
      min: 26
      max: 1000000000
  forbid: {}
- when:
    life_event:
    - left a twenty-year career in banking
    - raised three foster children
  require:
    age:
      min: 45
      max: 1000000000
  forbid: {}
- when:
    life_event:
    - left a twenty-year career in banking
  require: {}
  forbid:
    occupation:
    - a retired judge
    - a retired engineer
    - a dentist
    - a veterinarian
    - a pilot
    - a firefighter
- when:
    life_event:
    - dropped out of law school
  require: {}
  forbid:
    occupation:
    - a retired judge
- when:
    household:
    - with your parents
    - with three roommates
  require:
    age:
      min: 0
      max: 38
  forbid: {}
- when:
    household:
    - with your spouse and no children
  require:
    age:
      min: 22
      max: 1000000000
  forbid: {}
- when:
    household:
    - with your young twins
  require:
    age:
      min: 23
      max: 50
  forbid: {}
- when:
    household:
    - with your teenage son
  require:
    age:
      min: 34
      max: 62
  forbid: {}
- when:
    household:
    - with your grown daughter's family
  require:
    age:
      min: 55
      max: 1000000000
  forbid: {}
- when:
    hobby:
    - rock climbing
    - surfing
    - skateboarding
  require:
    age:
      min: 0
      max: 60
  forbid: {}
- when:
    worry:
    - your final exams
  require:
    occupation:
    - a college student
  forbid: {}
- when:
    worry:
    - losing your job
  require: {}
  forbid:
    occupation:
    - a retired engineer
    - a retired judge
    - a retired nurse
    - a retired shopkeeper
- when:
    worry:
    - losing your job
  require: {}
  forbid:
    occupation:
    - a college student
- when:
    worry:
    - your grandson's future
  require:
    age:
      min: 52
      max: 1000000000
  forbid: {}
- when:
    worry:
    - your aching knees
  require:
    age:
      min: 35
      max: 1000000000
  forbid: {}
- when:
    worry:
    - your mother's health
  require:
    age:
      min: 0
      max: 68
  forbid: {}
- when:
    trait:
    - shy
  require: {}
  forbid:
    flaw:
    - too talkative
- when:
    trait:
    - calm
  require: {}
  forbid:
    flaw:
    - impatient
name: open_ended
description: Two strangers get to know each other; one of them has a life story and traits.
language: en
roles:
  client: speaker
  responder: stranger
questions:
  name: What is your name?
  occupation: What do you do?
  upbringing: Where did you grow up?
  household: Who do you live with?
  hobby: What do you love doing?
  food: What is your favorite food?
  dream: What do you dream of?
persona_template: Your name is {name}. You are a {gender}, {age} years old. You grew up {upbringing}.
  You once {life_event}. Now you are {occupation}. You live {household}. You are {trait} and {flaw}. You
  love {hobby}. Your favorite food is {food}. Today you feel {mood}. You worry about {worry}. You dream
  of {dream}. You want to {goal}.
client_prompt: |
  {persona}

  You are chatting with a stranger, and you are getting to know each other. Share things from your own life.
client_reminder: Write only your next message, in the first person, in one to three short sentences. Tell
  something new about yourself each time. Never offer help or act as an assistant.
responder_prompt: You are a friendly, curious person who has just met a stranger. Chat casually, and ask
  about their life.
responder_reminder: 'Write only your next message: one short remark of your own, then one new question
  about them. Never speak for the other person.'
opening_cues:
- Start the chat. Introduce yourself.
- Start the chat. Say how your day is going.
- Start the chat. Say what you do.
- Start the chat. Mention your hobby.
- Start the chat. Say where you grew up.
- Start the chat. Mention what is on your mind lately.
- Start the chat. Give your name and say what you are proud of.
- Start the chat. Say what you did last weekend.
- Start the chat. Mention a food that you love.
- Start the chat. Say something about your home life.
- Start the chat. Share a dream of yours.
- Start the chat. Tell one thing that people never guess about you.
