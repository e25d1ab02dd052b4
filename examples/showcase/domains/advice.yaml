fields:
  age:
    min: 18
    max: 65
  gender:
  - woman
  - man
  - non-binary person
  occupation:
  - an accountant
  - an actor
  - an air traffic controller
  - an apprentice welder
  - an architect
  - a baker
  - a bank teller
  - a barber
  - a barista
  - a bartender
  - a bus driver
  - a butcher
  - a call center agent
  - a carpenter
  - a cashier
  - a chef
  - a childcare worker
  - a civil engineer
  - a cleaner
  - a college student
  - a construction worker
  - a data analyst
  - a delivery driver
  - a dentist
  - a dog groomer
  - an electrician
  - an event planner
  - a factory worker
  - a family doctor
  - a farmer
  - a firefighter
  - a fitness coach
  - a flight attendant
  - a florist
  - a gardener
  - a graduate student
  - a graphic designer
  - a high school teacher
  - a hotel receptionist
  - an insurance agent
  - a journalist
  - a judge
  - a lab technician
  - a lawyer
  - a librarian
  - a lifeguard
  - a mail carrier
  - a marketing manager
  - a mechanic
  - a museum curator
  - a musician
  - a nurse
  - an optician
  - a paramedic
  - a park ranger
  - a pharmacist
  - a photographer
  - a physical therapist
  - a pilot
  - a plumber
  - a police officer
  - a professor
  - a real estate agent
  - a recruiter
  - a retired soldier
  - a sales representative
  - a school principal
  - a security guard
  - a shop owner
  - a social worker
  - a software developer
  - a stay-at-home parent
  - a surgeon
  - a tailor
  - a tour guide
  - a translator
  - a truck driver
  - a veterinarian
  - a waiter
  - a warehouse worker
  location:
  - Accra
  - Amsterdam
  - Athens
  - Atlanta
  - Auckland
  - Bangkok
  - Berlin
  - Bogotá
  - Boston
  - Buenos Aires
  - Cairo
  - Cape Town
  - Casablanca
  - Chicago
  - Copenhagen
  - Delhi
  - Denver
  - Dubai
  - Dublin
  - Glasgow
  - Hanoi
  - Helsinki
  - Houston
  - Istanbul
  - Jakarta
  - Karachi
  - Kuala Lumpur
  - Lagos
  - Lima
  - Lisbon
  - London
  - Los Angeles
  - Madrid
  - Manila
  - Melbourne
  - Mexico City
  - Montreal
  - Mumbai
  - Nairobi
  - New York
  - Osaka
  - Paris
  - Prague
  - Rome
  - Santiago
  - São Paulo
  - Seattle
  - Seoul
  - Shanghai
  - Singapore
  - Toronto
  - Warsaw
  topic:
  - a boss who checks everything you do
  - how to ask for a raise
  - a coworker who takes credit for your work
  - rumors of layoffs at work
  - being passed over for a promotion
  - leading a team for the first time
  - an unfair work schedule
  - a bad performance review
  - whether to change careers after many years
  - burnout from long working hours
  - a costly mistake you made at work
  - planning for retirement
  - returning to work after parental leave
  - being treated as too old at work
  - getting through the first month of your first job
  - a job interview next week
  - whether to start a side business
  - a job offer in another country
  - choosing a college major
  - a thesis that has stalled
  - an exam that you failed
  - whether to drop out of your degree
  - a group project where nobody helps
  - whether to go back to school
  - slow progress in learning a language
  - growing credit card debt
  - a sharp rise in your rent
  - paying off student loans
  - saving for a first home
  - falling behind on your mortgage
  - a friend who will not repay a loan
  - money you lost to a scam
  - a large medical bill
  - a habit of impulse shopping
  - a tax return that you filed late
  - a family quarrel over an inheritance
  - a relative who keeps asking for money
  - a car repair that you cannot afford
  - how to begin investing
  - a recent breakup
  - a long-distance relationship
  - a partner who avoids serious talks
  - a suspicion that your partner is lying
  - going through a divorce
  - the cost of your wedding
  - whether to have children
  - dating again after a long marriage
  - a crush on a close friend
  - whether to move in with your partner
  - in-laws who interfere
  - an ex who keeps texting you
  - an uneven split of the housework
  - a string of bad first dates
  - a baby who will not sleep
  - your toddler's tantrums
  - a teenager who has stopped talking to you
  - your child being bullied at school
  - a grown child who will not move out
  - a quiet house since your children left
  - rarely seeing your grandchildren
  - caring for an aging parent
  - becoming a stepparent
  - sharing custody with your ex
  - parents who try to run your life
  - a falling-out with your sister
  - a brother who drinks too much
  - a tense family holiday coming up
  - the recent death of your father
  - a family secret that you found out
  - a best friend who is drifting away
  - making friends in a new city
  - a friend who told others your secret
  - being left out of your friends' plans
  - how to apologize to an old friend
  - a friend who only calls to complain
  - a political argument that split your friends
  - a speech that you must give at a wedding
  - hurtful comments about you online
  - trouble falling asleep
  - back pain that will not go away
  - trying to quit smoking
  - waiting for medical test results
  - an upcoming knee operation
  - failing to keep up an exercise routine
  - eating too much takeout
  - a new diagnosis of diabetes
  - frequent migraines
  - the first signs of hearing loss
  - putting off the dentist
  - drinking too much coffee
  - a noisy neighbor
  - a landlord who ignores repairs
  - a messy roommate
  - living away from your parents for the first time
  - a renovation that is over budget
  - selling the home where you raised your family
  - a home full of clutter
  - a dog that is old and sick
  - a new puppy that chews everything
  - a recent break-in at your home
  - a visa that is about to expire
  - whether to move back to your hometown
  - putting off important tasks
  - spending too much time on your phone
  - never being able to say no
  - losing your temper over small things
  - comparing yourself with others
  - a fear of flying before a long trip
  - a creative project that you abandoned
  - doubts about your faith
  - failing your driving test
  - a sense that half your life is over
  emotion:
  - angry
  - anxious
  - ashamed
  - confused
  - disappointed
  - exhausted
  - frustrated
  - guilty
  - hopeful
  - hurt
  - lonely
  - sad
  intensity:
  - mild
  - moderate
  - severe
  goal:
  - one practical step to take this week
  - to be heard without being judged
  - help with weighing your options
  - to know whether you are overreacting
  - the right words for a hard conversation
  - a long-term plan
  - to hear how other people have handled it
  - some encouragement to keep going
  expressiveness:
  - expressiveness: low
    expression: keep your feelings out of your words
  - expressiveness: medium
    expression: mention your feelings now and then
  - expressiveness: high
    expression: show your feelings openly
  self_disclosure:
  - self_disclosure: low
    disclosure: keep personal details to yourself
  - self_disclosure: medium
    disclosure: share personal details when asked
  - self_disclosure: high
    disclosure: share personal details freely
  assertiveness:
  - assertiveness: low
    assertion: find it hard to disagree
  - assertiveness: medium
    assertion: disagree when it matters
  - assertiveness: high
    assertion: push back on ideas that you dislike
  politeness:
  - formal
  - neutral
  - casual
  - blunt
rules:
- when:
    occupation:
    - a college student
    - an apprentice welder
    - a lifeguard
  require:
    age:
      min: 0
      max: 30
  forbid: {}
- when:
    occupation:
    - a graduate student
  require:
    age:
      min: 22
      max: 40
  forbid: {}
- when:
    occupation:
    - an accountant
    - an air traffic controller
    - a civil engineer
    - a data analyst
    - a high school teacher
    - a journalist
    - a librarian
    - a nurse
    - an optician
    - a paramedic
    - a park ranger
    - a police officer
    - a recruiter
    - a social worker
    - a stay-at-home parent
  require:
    age:
      min: 22
      max: 1000000000
  forbid: {}
- when:
    occupation:
    - an architect
    - a dentist
    - a lawyer
    - a marketing manager
    - a museum curator
    - a pharmacist
    - a physical therapist
    - a pilot
    - a veterinarian
  require:
    age:
      min: 26
      max: 1000000000
  forbid: {}
- when:
    occupation:
    - a family doctor
    - a professor
    - a school principal
    - a surgeon
  require:
    age:
      min: 32
      max: 1000000000
  forbid: {}
- when:
    occupation:
    - a judge
    - a retired soldier
  require:
    age:
      min: 40
      max: 1000000000
  forbid: {}
- when:
    topic:
    - getting through the first month of your first job
    - living away from your parents for the first time
    - choosing a college major
  require:
    age:
      min: 0
      max: 25
  forbid: {}
- when:
    topic:
    - parents who try to run your life
  require:
    age:
      min: 0
      max: 35
  forbid: {}
- when:
    topic:
    - a baby who will not sleep
    - your toddler's tantrums
    - returning to work after parental leave
    - whether to have children
    - paying off student loans
    - saving for a first home
  require:
    age:
      min: 22
      max: 45
  forbid: {}
- when:
    topic:
    - going through a divorce
    - sharing custody with your ex
    - becoming a stepparent
    - in-laws who interfere
    - the cost of your wedding
    - falling behind on your mortgage
    - a renovation that is over budget
    - a family quarrel over an inheritance
    - whether to go back to school
    - leading a team for the first time
  require:
    age:
      min: 25
      max: 1000000000
  forbid: {}
- when:
    topic:
    - your child being bullied at school
    - sharing custody with your ex
  require:
    age:
      min: 28
      max: 55
  forbid: {}
- when:
    topic:
    - a teenager who has stopped talking to you
    - whether to change careers after many years
    - dating again after a long marriage
    - caring for an aging parent
  require:
    age:
      min: 35
      max: 1000000000
  forbid: {}
- when:
    topic:
    - a sense that half your life is over
  require:
    age:
      min: 38
      max: 55
  forbid: {}
- when:
    topic:
    - planning for retirement
    - being treated as too old at work
    - a grown child who will not move out
    - a quiet house since your children left
    - rarely seeing your grandchildren
    - selling the home where you raised your family
    - the first signs of hearing loss
  require:
    age:
      min: 48
      max: 1000000000
  forbid: {}
- when:
    topic:
    - choosing a college major
    - a thesis that has stalled
    - an exam that you failed
    - whether to drop out of your degree
    - a group project where nobody helps
  require:
    occupation:
    - a college student
    - a graduate student
  forbid: {}
- when:
    topic:
    - choosing a college major
  require: {}
  forbid:
    occupation:
    - a graduate student
- when:
    occupation:
    - a college student
    - a graduate student
  require: {}
  forbid:
    topic:
    - whether to go back to school
- when:
    occupation:
    - a college student
    - a graduate student
    - a retired soldier
    - a stay-at-home parent
  require: {}
  forbid:
    topic:
    - burnout from long working hours
    - a costly mistake you made at work
    - whether to change careers after many years
    - returning to work after parental leave
    - getting through the first month of your first job
    - leading a team for the first time
    - being treated as too old at work
- when:
    occupation:
    - a college student
    - a graduate student
    - a retired soldier
    - a stay-at-home parent
    - a shop owner
    - a farmer
    - a judge
  require: {}
  forbid:
    topic:
    - a boss who checks everything you do
    - how to ask for a raise
    - a coworker who takes credit for your work
    - rumors of layoffs at work
    - being passed over for a promotion
    - an unfair work schedule
    - a bad performance review
- when:
    occupation:
    - a stay-at-home parent
  require: {}
  forbid:
    topic:
    - whether to have children
    - a quiet house since your children left
    - living away from your parents for the first time
    - selling the home where you raised your family
- when:
    emotion:
    - hopeful
  require: {}
  forbid:
    intensity:
    - severe
- when:
    politeness:
    - blunt
  require: {}
  forbid:
    assertiveness:
    - low
name: advice
description: Someone with an everyday problem talks it over with a friendly peer.
language: en
roles:
  client: advice seeker
  responder: peer
questions:
  occupation: What do you do?
  location: Which city do you live in?
  topic: What is your main concern right now?
  emotion: How do you feel right now?
  goal: What do you want from this conversation?
  age: How old are you?
persona_template: You are a {gender}, {age} years old. You live in {location}. You are {occupation}. You
  feel {emotion}, and the feeling is {intensity}. Your concern is {topic}. You want {goal}. You {expression}.
  You {disclosure}. You {assertion}. You speak in a {politeness} way.
client_prompt: |
  {persona}

  You are chatting with a friend because you need advice on your concern. Talk about your own life and feelings.
client_reminder: Write only your next message, in the first person, in one to three short sentences. The
  problem is yours, and you are the one who needs help. Never give advice or comfort.
responder_prompt: You are a warm, down-to-earth friend. The other person has a problem. Ask about it,
  or offer one practical idea, in casual words.
responder_reminder: Write only your next message, in one or two short sentences, with no lists. Never
  speak for the other person.
opening_cues:
- Start the chat. Say what is on your mind.
- Start the chat. Say how you feel today, and why.
- Start the chat. Describe your problem and ask what to do.
- Start the chat. Name your problem and say when it last came up.
- Start the chat. Say which problem kept you awake last night.
- Start the chat. Say what you have already tried about your problem.
- Start the chat. Say hello and ask for an honest opinion on your problem.
- Start the chat. Say what you fear will happen if nothing changes.
- Start the chat. Say what the hardest part of your situation is.
- Start the chat. Say how your problem affects your day.
- Start the chat. Name your problem and say how it began.
- Start the chat. Name your problem and ask if it will get better.
