# frozen_string_literal: true

require 'digest/sha2'

module Sickbay
  # What a trial does around each test under either runner: it counts rounds, seeds and watches. Only trials load this.
  class Conductor
    # @return [Integer] how often each test is to run
    attr_reader :rounds

    # Call once the tests have loaded.
    #
    # @param events [Events]
    # @param serial [Boolean] whether tests run one at a time in this process. If not, none of this can be done.
    def initialize(events, serial: true)
      trial = serial ? Sickbay.request['trial'] : {}
      @rounds = trial.fetch('rounds', 1).to_i
      @seed = trial.dig('seeds', 'random')&.to_i
      @watcher = trial['watch'] ? Watcher.new(events) : nil
      events.write('offers', levers: serial ? %w[random undo] : [])
    end

    # Yields to run one round of a test, from its set-up to its clean-up.
    #
    # @param test [Named]
    # @param round [Integer] counted from 0
    # @return [Object] what the block returns
    def around(test, round, &run)
      # This must agree with reproduce.go.
      Random.srand(Digest::SHA256.hexdigest("#{@seed + round} #{test.id}")[0, 8].hex) if @seed
      @watcher ? @watcher.around(test, &run) : yield
    end
  end
end
