# frozen_string_literal: true

module Sickbay
  # Finds the line of a test's file that last changed each piece of state, by a look at all of it after every line.
  class Lines
    # A test that runs more lines than this gets no answer, since a later line might have been the one.
    MOST_LOOKS = 200

    # @param state [State]
    # @param snapshot [State::Snapshot] as it is before the test
    def initialize(state, snapshot)
      @state = state
      @latest = snapshot
      @lines = {}
      @running = nil
      @looks = 0
    end

    # Yields to run the test.
    #
    # @param file [String] relative to the repository
    # @return [Object] what the block returns
    def follow(file, &run)
      path = File.expand_path(file, Sickbay.request['root'])
      tracer = TracePoint.new(:line, :return, :b_return) do |point|
        look(point) if @looks <= MOST_LOOKS && File.expand_path(point.path, DIRECTORY) == path
      end
      tracer.enable(target_thread: Thread.current, &run)
    end

    # @param key [Array(String, String)] that of a piece of state
    # @return [Integer, nil]
    def [](key)
      @lines[key] if @looks <= MOST_LOOKS
    end

    private

    def look(point)
      @looks += 1
      now = @state.snapshot
      @state.changes(@latest, now).each { |key| @lines[key] = @running }
      @latest = now
      @running = point.event == :line ? point.lineno : nil
    end
  end
end
